# shellcheck shell=bash disable=SC2154 # venv comes from install.sh.
# Agents and tracers for other machines, and what the tests of remote targets need. The servers that
# those tests run are unpacked by tests/support/rigs, so that no service starts.

apt_needs test openssh-client libnss-wrapper libtomcrypt1 libwrap0
apt_needs full iproute2 python3-seccomp binutils
tool_needs package python3
pip_needs package ziglang==0.17.1

# With CLSCOPE_PLATFORMS set to some presets, builds only those.
cross_build() {
  local platform platforms=(x86_64 aarch64 armv7)
  export ANDROID_NDK_HOME=${ANDROID_NDK_HOME:-${ANDROID_NDK_ROOT:-}}
  if [[ $ANDROID_NDK_HOME ]]; then
    platforms+=(android-aarch64 android-armv7 android-x86_64)
  else
    echo "No agents for phones: ANDROID_NDK_HOME does not name Android's NDK." >&2
  fi
  [[ -z ${CLSCOPE_PLATFORMS:-} ]] || read -ra platforms <<<"$CLSCOPE_PLATFORMS"
  ZIG=$("$venv/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
  export ZIG ZIG_{GLOBAL,LOCAL}_CACHE_DIR="$CLSCOPE_DEV_CACHE/zig"
  for platform in "${platforms[@]}"; do
    configure "$platform" "build/platforms/$platform"
    cmake --build --preset "$platform"
  done
}

package_agents() { cross_build; }

# Runs before test_e2e, which needs them.
test_agents() { [[ -z $CLSCOPE_FULL ]] || cross_build; }
