# shellcheck shell=bash disable=SC2154 # venv comes from install.sh.

apt_needs test python3-venv python3-numpy python3-pil python3-jsonschema
pip_needs test pytest==8.3.5 pytest-xdist==3.6.1
# The conda project's own client, for the drivers and the IDE that Debian lacks.
pip_needs test py-rattler==0.28.0
apt_needs lint shellcheck
pip_needs lint ruff==0.11.13
apt_needs bench python3-pyopencl oclgrind clinfo

test_e2e() {
  local selection=(-m 'not full')
  [[ -z $CLSCOPE_FULL ]] || selection=()
  "$venv/bin/python" -m pytest -q -n "$(nproc)" --durations=10 "${selection[@]}"
}

format_python() {
  "$venv/bin/ruff" check --quiet --select I --fix
  "$venv/bin/ruff" format --quiet
}

lint_python() {
  "$venv/bin/ruff" check --quiet
  "$venv/bin/ruff" format --quiet --diff
}

lint_shell() { sources dev .ci/run '*.sh' | xargs shellcheck; }
