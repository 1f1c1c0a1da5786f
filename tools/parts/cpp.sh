# shellcheck shell=bash

apt_needs build clang-19 lld-19 g++ cmake ninja-build ccache llvm-19-dev libclang-19-dev \
  libzstd-dev zlib1g-dev libclc-19 libz3-dev 'libboost1.81-dev|libboost1.83-dev' \
  nlohmann-json3-dev libcli11-dev libfmt-dev libpng-dev libxxhash-dev opencl-c-headers \
  ocl-icd-libopencl1 pocl-opencl-icd libgtest-dev libgmock-dev librapidcheck-dev
apt_needs lint clang-format-19 clang-tidy-19 git

# Without this ccache declines to cache whatever uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# Builds the given targets, and prints nothing if they are up to date.
make_targets() {
  [[ -f build/build.ninja ]] || cmake --preset default >/dev/null
  ninja -C build "$@" | { grep --line-buffered -vE '^ninja: (Entering|no work)|Re-checking' || true; }
}

build_cpp() { make_targets; }

test_unit() {
  make_targets unit-tests
  build/unit-tests --gtest_brief=1
}

format_cpp() { sources '*.cpp' '*.h' '*.c' | xargs clang-format-19 -i; }

lint_format() { sources '*.cpp' '*.h' '*.c' | xargs clang-format-19 --dry-run --Werror; }

# With CLSCOPE_TIDY set to a pattern, checks only the files that match it.
lint_tidy() {
  make_targets all tidy-own-code unit-tests
  sources '*.cpp' | grep -E "${CLSCOPE_TIDY:-.}" | xargs -P "$(nproc)" -n 1 clang-tidy-19 -p build \
    --quiet --load build/libtidy-own-code.so --extra-arg=-fno-caret-diagnostics
}
