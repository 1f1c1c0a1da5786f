# shellcheck shell=bash disable=SC2154 # root comes from ./dev.
# The compilers and runtimes, which are newer than Debian's. Where the PATH has none that is new
# enough, `fetch_PROGRAM` puts one in the cache.

toolchain=$CLSCOPE_DEV_CACHE/toolchain
PATH=$toolchain/bin:$PATH
rattler=py-rattler==0.30.2
python_version=$(<"$root/.python-version")
declare -A least_version=(
  [g++]=16 [cmake]=4.4 [node]=26 [python3]=$python_version [javac]=25 [mvn]=3.10
)

install_tools() {
  local program found
  for program; do
    found=$("$program" --version 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | sed -n 1p) || true
    dpkg --compare-versions "$found" lt "${least_version[$program]}" || continue
    echo "Installing $program ${least_version[$program]} into $toolchain" >&2
    mkdir -p "$toolchain/bin"
    "fetch_$program" "${least_version[$program]}" >&2
    hash -r
  done
}

# from_conda NAME PACKAGE...: fills the folder $toolchain/NAME.
from_conda() {
  install_apt python3-venv
  venv=$toolchain/rattler python=/usr/bin/python3 install_pip "$rattler"
  "$toolchain/rattler/bin/python" "$root/tools/conda.py" "$toolchain/$1" "${@:2}"
}

# Links to single programs, since each folder also holds others that would hide the system's.
expose() { ln -sf "$@" "$toolchain/bin"; }

fetch_g++() {
  local name
  from_conda gcc "gxx_impl_linux-64=$1"
  # Its specs would only give each program a run path into the cache.
  rm -f "$toolchain"/gcc/lib/gcc/*/*/specs
  for name in cc gcc g++; do
    printf '#!/bin/bash\nexec %q --sysroot=/ "$@"\n' "$toolchain/gcc/bin/x86_64-conda-linux-gnu-$name" |
      install /dev/stdin "$toolchain/bin/$name"
  done
}

fetch_cmake() { from_conda cmake "cmake=$1" && expose "$toolchain/cmake/bin/cmake"; }

fetch_node() { from_conda node "nodejs=$1" && expose "$toolchain"/node/bin/{node,npm}; }

fetch_python3() { from_conda python "python=$1" && expose "$toolchain/python/bin/python3"; }

fetch_javac() {
  from_conda java "openjdk=$1"
  # So that it trusts the authorities that this system does.
  install_apt default-jre-headless
  cp --remove-destination /etc/ssl/certs/java/cacerts "$toolchain/java/lib/jvm/lib/security/cacerts"
  expose "$toolchain"/java/bin/java{,c}
}

# Debian's Maven is older, but can fetch the newer one.
fetch_mvn() {
  local release=$1.3
  install_apt maven
  (cd "$toolchain" && /usr/bin/mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.11.0:unpack \
    -Dartifact="org.apache.maven:apache-maven:$release:tar.gz:bin" -DoutputDirectory=.)
  expose "$toolchain/apache-maven-$release/bin/mvn"
}
