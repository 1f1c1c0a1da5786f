# shellcheck shell=bash disable=SC2154 # python_version comes from toolchain.sh.
# Parts declare what each stage needs with `apt_needs`, `tool_needs` and `pip_needs`; `install_for`
# installs it. A package that Debian 12 and 13 name differently is written 'OLD|NEW'.

declare -A apt_packages tools pip_packages
python=python3
venv=$CLSCOPE_DEV_CACHE/venv-$python_version

apt_needs() { apt_packages[$1]+=" ${*:2}"; }
tool_needs() { tools[$1]+=" ${*:2}"; }
pip_needs() { pip_packages[$1]+=" ${*:2}"; }

install_apt() {
  local installed package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "./dev installs with apt-get, which this system lacks. It needs Debian 12 or 13." >&2
    exit 3
  fi
  installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/^.i //p')
  for package in $(printf '%s\n' "$@" | sort -u); do
    grep -qxF "${package//|/$'\n'}" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local as_root=() install=(apt-get satisfy -y --no-install-recommends "${missing[@]}")
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Run this as root, then try again: apt-get update && ${install[*]@Q}" >&2
      exit 3
    fi
    as_root=(sudo)
  fi
  echo "Installing Debian packages: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -qq \
    -o DPkg::Lock::Timeout=300 >&2
}

install_pip() {
  local package missing=()
  for package; do
    grep -qsxF "$package" "$venv/installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing Python packages into $venv: ${missing[*]}" >&2
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
  "$venv/bin/pip" install --quiet "${missing[@]}" >&2
  printf '%s\n' "${missing[@]}" >>"$venv/installed"
}

install_for() {
  local stage apt="" programs="" pip=""
  for stage; do
    apt+=${apt_packages[$stage]:-}
    programs+=${tools[$stage]:-}
    pip+=${pip_packages[$stage]:-}
  done
  # shellcheck disable=SC2086 # These are lists of words.
  install_apt $apt
  # shellcheck disable=SC2086
  install_tools $programs
  # shellcheck disable=SC2086
  install_pip $pip
}

# Prints the project's files that match the patterns, new ones included.
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }
