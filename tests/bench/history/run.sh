#!/usr/bin/env bash
# What `failover check` costs on long histories, and its search beside Porcupine's. Needs 1.7 GB in $TMPDIR.
set -euo pipefail

# shellcheck source=tests/bench/history/measure.sh
source tests/bench/history/measure.sh
readonly references=${FAILOVER_HISTORIES:-}

# measure OPERATIONS MIX
measure() {
    "$build/tests/bin/bench_history" generate "$scratch/history" "$1" "$2"
    time_check PASS --model register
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
