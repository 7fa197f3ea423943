#!/usr/bin/env bash
# Fuzzes each parser for a while, and fails at a finding. What the fuzzers learn, and each finding, is kept in
# the build's fuzz/ folder. Arguments: [SECONDS [PARSER...]].
set -euo pipefail
build=${FAILOVER_BUILD:-build}/sanitized
seconds=${1:-60}
parsers=("${@:2}")
((${#parsers[@]} > 0)) || mapfile -t parsers < <(find tests/fuzz/corpus -mindepth 2 -type d -printf '%P\n' | sort)
TMPDIR=$(mktemp -d)
export TMPDIR UBSAN_OPTIONS=print_stacktrace=1
trap 'rm -rf "$TMPDIR"' EXIT

status=0
printf '%-24s %9s %8s\n' parser inputs edges
for parser in "${parsers[@]}"; do
    kept=$build/fuzz/$parser
    mkdir -p "$kept"
    if PARSER=$parser "$build/tests/bin/fuzz_${parser%/*}" -max_total_time="$seconds" -max_len=1024 \
        -timeout=20 -print_funcs=0 -mutate_depth=2 -dict=tests/bench/fuzz/words.txt -artifact_prefix="$kept-" \
        "$kept" "tests/fuzz/corpus/$parser" 2>"$kept.log"; then
        awk -v parser="$parser" '$2 == "DONE" { printf "%-24s %9d %8d\n", parser, substr($1, 2), $4 }' "$kept.log"
    else
        echo "$parser: a finding"
        grep -v '^#[0-9]' "$kept.log"
        status=1
    fi
done
exit "$status"
