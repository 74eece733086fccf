# shellcheck shell=bash
# Runs a script's steps, each a function named run_STEP, and says which of them failed.

# choose_steps KNOWN... -- ASKED...: sets `steps` to those asked for, or else to all.
choose_steps() {
  local known=() step
  while [[ $1 != -- ]]; do known+=("$1") && shift; done
  shift
  for step; do
    if [[ " ${known[*]} " != *" $step "* ]]; then
      echo "usage: $0$(printf ' [%s]' "${known[@]}")" >&2
      exit 2
    fi
  done
  steps=("${@:-${known[@]}}")
}

run_steps() {
  local step started failed=()
  for step in "${steps[@]}"; do
    echo "== $step"
    started=$SECONDS
    "run_$step" || failed+=("$step")
    echo "== $step took $((SECONDS - started)) s"
  done
  if ((${#failed[@]})); then
    echo "$0: failed: ${failed[*]}" >&2
    return 1
  fi
}
