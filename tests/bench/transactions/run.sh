#!/usr/bin/env bash
# What `failover check --model list-append` costs on long histories. Needs 3 GB in $TMPDIR.
set -euo pipefail

# shellcheck source=tests/bench/history/measure.sh
source tests/bench/history/measure.sh

# measure TRANSACTIONS LEVEL FORM VERDICT: LEVEL is what the simulated database gives.
measure() {
    "$build/tests/bin/bench_transactions" "$scratch/history" "$1" "$2" "$3"
    time_check "$4" --model list-append --isolation strict-serializable
}

# report_million TEXT
report_million() {
    report "  10^6 transactions $1: $seconds CPU-seconds (target under 5), $mib MiB (target under 600)" \
        "$seconds < 5 && $mib < 600"
}

echo "20 clients, 1 to 4 steps, 10 live lists of up to 32 elements, 1% unknown; parsing included:"
measure 1000000 read-committed json FAIL
report_million "full of cycles"
measure 1000000 strict-serializable edn PASS
report_million "in EDN"
measure 1000000 strict-serializable json PASS
report_million "in JSON Lines"
million=$seconds
measure 10000000 strict-serializable json PASS
growth=$(ratio "$seconds" "$million")
report "  10^7 transactions: $seconds CPU-seconds, $growth times as long (target at most 12), $mib MiB" "$growth <= 12"
exit "$status"
