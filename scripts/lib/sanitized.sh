# shellcheck shell=bash
# Builds build/sanitized/, and points the driver, lit and the sanitizers at it.

use_sanitized_build() {
  scripts/setup --sanitized
  # shellcheck source=/dev/null
  source build/activate
  export FUSIONC_BUILD=build/sanitized
  # MLIR's library is not instrumented. Its allocators' inline halves, compiled into our code, would
  # poison memory that the library then hands out.
  export ASAN_OPTIONS=allow_user_poisoning=0
  # lit's `not` takes an ordinary failure for success, but never a signal.
  ASAN_OPTIONS+=:abort_on_error=1
  export UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
}
