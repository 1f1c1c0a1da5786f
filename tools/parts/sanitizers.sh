# shellcheck shell=bash disable=SC2154 # venv comes from install.sh.
# Parts of `./dev test --full`: the suite under ASan and UBSan, the server under TSan, and fuzzing.

apt_needs full clang-22 libclang-rt-22-dev llvm-22

make_preset() {
  configure "$1" "build/$1"
  ninja -C "build/$1" --quiet "${@:2}"
}

# Runs a command. A sanitizer's report from any process under it is a failure, even where a test
# expects that process to die.
without_reports() {
  local reports status=0
  reports=$(mktemp -d)
  # Some tests run agents as another user.
  chmod 1777 "$reports"
  local common=log_path=$reports/report:log_exe_name=1
  # LLVM's headers would poison memory that its library, built without ASan, then uses.
  ASAN_OPTIONS=$common:allow_user_poisoning=0:allocator_may_return_null=1:malloc_context_size=8 \
    UBSAN_OPTIONS=$common:print_stacktrace=1 TSAN_OPTIONS=$common:die_after_fork=0 "$@" || status=$?
  if compgen -G "$reports/*" >/dev/null; then
    tail -v -n +1 "$reports"/* >&2
    status=1
  fi
  rm -r "$reports"
  return "$status"
}

sanitized_e2e() {
  CLSCOPE=$PWD/build/$1/bin/clscope without_reports "$venv/bin/python" -m pytest -q -n "$(nproc)" \
    --durations=5 -m 'not full and not unsanitized' "${@:2}"
}

test_asan() {
  [[ $CLSCOPE_FULL ]] || return 0
  make_preset asan all unit-tests
  without_reports build/asan/unit-tests --gtest_brief=1
  sanitized_e2e asan
}

# Workers and agents serve one request at a time, so the ordinary ones do.
test_tsan() {
  [[ $CLSCOPE_FULL ]] || return 0
  make_preset tsan clscope
  ln -sf "$PWD"/build/bin/{clscope-agent,clscope-worker,libclscope-trace.so} build/tsan/bin
  sanitized_e2e tsan tests/e2e/test_{soak,protocol,tune,editor_diagnostics,targets_ssh}.py
}

# An input that fails is left in build/asan/fuzzing, beside the inputs that each run builds on.
test_fuzz() {
  [[ $CLSCOPE_FULL ]] || return 0
  make_preset asan fuzz
  # shellcheck disable=SC2016 # For the inner shell.
  build/asan/fuzz | xargs -P "$(nproc)" -n 1 sh -c '
    mkdir -p "$0/$2"
    CLSCOPE_FUZZ=$2 build/asan/fuzz "$0/$2" -max_total_time="$1" -max_len=2048 -timeout=60 \
      -artifact_prefix="$0/$2-" >"$0/$2.log" 2>&1 || { tail -n 60 "$0/$2.log"; exit 1; }
    echo "$2: $(tail -n 1 "$0/$2.log")"' build/asan/fuzzing "${CLSCOPE_FUZZ_SECONDS:-5}"
}
