# shellcheck shell=bash disable=SC2154 # venv and rattler come from install.sh and toolchain.sh.

pip_needs test pytest==9.2.0 pytest-xdist==3.9.0 numpy==2.6.0 pillow==13.1.0 jsonschema==4.26.0 \
  psutil==7.2.2 pyopencl==2026.1.5
# The conda project's own client, for the drivers and the IDE that Debian lacks.
pip_needs test "$rattler"
apt_needs lint shellcheck
pip_needs lint ruff==0.17.9 mypy==2.5.0
apt_needs bench oclgrind clinfo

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
  "$venv/bin/mypy"
}

lint_shell() { sources dev .ci/run '*.sh' | xargs shellcheck; }
