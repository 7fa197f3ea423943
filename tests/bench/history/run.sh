#!/usr/bin/env bash
# What `failover check` costs on long histories, and its search beside Porcupine's. Needs 1.7 GB in $TMPDIR.
set -euo pipefail

readonly build=${FAILOVER_BUILD:-build}
readonly references=${FAILOVER_HISTORIES:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# measure OPERATIONS MIX: sets `seconds` (CPU) and `mib` (peak memory) to those of the median of three runs.
measure() {
    "$build/tests/bin/bench_history" generate "$scratch/history" "$1" "$2"
    : >"$scratch/times"
    for _ in 1 2 3; do
        /usr/bin/time -a -o "$scratch/times" -f '%U %S %M' \
            "$build/bin/failover" check --model register "$scratch/history" >/dev/null
    done
    read -r seconds mib < <(awk '{ printf "%.2f %.0f\n", $1 + $2, $3 / 1024 }' "$scratch/times" | sort -n | sed -n 2p)
}

# report TEXT CONDITION: the condition is in awk.
report() {
    if awk "BEGIN { exit !($2) }"; then
        echo "$1"
    else
        echo "$1: MISSED"
        status=1
    fi
}

ratio() {
    awk "BEGIN { printf \"%.1f\", $1 / $2 }"
}

echo "One key, 50 clients, 1% unknown writes, parsing included:"
measure 1000000 unique
report "  10^6 operations: $seconds CPU-seconds (target under 2), $mib MiB (target under 200)" "$seconds < 2 && $mib < 200"
million=$seconds
measure 10000000 unique
growth=$(ratio "$seconds" "$million")
report "  10^7 operations: $seconds CPU-seconds, $growth times as long (target at most 12), $mib MiB" "$growth <= 12"
measure 1000000 cas
echo "  10^6 operations, a third of them cas (mostly refused), so through the search: $seconds CPU-seconds, $mib MiB"

if [[ ! -e $references/verdicts.tsv ]]; then
    echo "Porcupine is not compared: set FAILOVER_HISTORIES to a folder of reference histories with verdicts.tsv."
    exit "$status"
fi
(cd tests/bench/history/porcupine && go build -o "$scratch/porcupine" .)
peer=$("$scratch/porcupine" "$references")
times=$("$build/tests/bin/bench_history" search "$references")
read -r ours with_witnesses <<<"$times"
speedup=$(ratio "$peer" "$ours")
echo "$(grep -c . "$references/verdicts.tsv") reference histories, the search alone:"
report "  $ours ms ($with_witnesses ms with witnesses), Porcupine $peer ms: $speedup times as fast (target at least 3)" \
    "$speedup >= 3"
exit "$status"
