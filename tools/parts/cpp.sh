# shellcheck shell=bash

tool_needs build g++ cmake
apt_needs build libc6-dev lld-19 ninja-build ccache llvm-19-dev libclang-19-dev \
  libzstd-dev zlib1g-dev libclc-19 libz3-dev 'libboost1.81-dev|libboost1.83-dev' \
  nlohmann-json3-dev libcli11-dev libfmt-dev libpng-dev libxxhash-dev opencl-c-headers \
  ocl-icd-libopencl1 pocl-opencl-icd libgtest-dev libgmock-dev librapidcheck-dev
apt_needs lint clang-22 clang-format-22 clang-tidy-22 libclang-22-dev llvm-22-dev git

# Without this ccache declines to cache whatever uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# configure PRESET FOLDER
configure() {
  [[ $2/build.ninja -nt CMakePresets.json ]] ||
    CLSCOPE_GCC_DIR=$(dirname "$(g++ -print-libgcc-file-name)") cmake --preset "$1" --fresh >/dev/null
}

# Builds the given targets, and prints nothing if they are up to date.
make_targets() {
  configure default build
  ninja -C build "$@" | { grep --line-buffered -vE '^ninja: (Entering|no work)|Re-checking' || true; }
}

build_cpp() { make_targets; }

test_unit() {
  make_targets unit-tests
  build/unit-tests --gtest_brief=1
}

format_cpp() { sources '*.cpp' '*.h' '*.c' | xargs clang-format-22 -i; }

lint_format() { sources '*.cpp' '*.h' '*.c' | xargs clang-format-22 --dry-run --Werror; }

# With CLSCOPE_TIDY set to a pattern, checks only the files that match it.
lint_tidy() {
  # Clang cannot read GCC's precompiled headers.
  configure tidy build/tidy
  ninja -C build/tidy -t targets all | grep -o '^[^:]*\.pch' |
    xargs ninja -C build/tidy --quiet tidy-own-code
  sources '*.cpp' | grep -E "${CLSCOPE_TIDY:-.}" | xargs -P "$(nproc)" -n 1 clang-tidy-22 \
    -p build/tidy --quiet --load build/tidy/libtidy-own-code.so --extra-arg=-fno-caret-diagnostics
}
