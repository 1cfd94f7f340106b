#!/usr/bin/env bash
# What the solvers' benchmarks share. Each runs programs that take the options of 'xhpcg solve'.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin=$root/build/test/bin
rounds=${ROUNDS:-3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() { cmake --build "$root/build/test" -j "$(getconf _NPROCESSORS_ONLN)" --target xhpcg "$@" >&2; }

# Usage: measure NAME COMMAND...
# Adds "seconds iterations residual" to the file NAME. Seconds count set-up and solve, unless the
# variable 'seconds' holds another jq expression.
measure() {
  local name=$1
  shift
  rm -f "$work/result.json"
  "$@" --json "$work/result.json" >"$work/log" 2>&1 </dev/null || [[ -e $work/result.json ]] ||
    { echo 'inf 0 inf' >>"$work/$name" && return; }
  jq -r "(${seconds:-.setup_seconds + .solve_seconds})"' as $time | "\($time) \(.iterations) \(.residual // "inf")"' \
    "$work/result.json" >>"$work/$name"
}

# Prints the line with the median time in the file NAME, and removes the file.
median() {
  sort -g "$work/$1" | awk '{ line[NR] = $0 } END { print line[int((NR + 1) / 2)] }'
  rm "$work/$1"
}
export bin rounds
