#!/usr/bin/env bash
# Runs every action that the HDFS and HBase providers offer, once, and prints what each cost.
#   ACTION_DURATION   how long each fault lasts
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
work=$(mktemp -d)
status=0

# measure EXAMPLE PROVIDER OFFERS. HBase's gateway may refuse a region that was moved and then split for two minutes.
measure() {
    "$failover" run "conf/examples/$1/Failover.xml" --out "$work/$1" -D action.provider="$2" -D rounds="$3" \
        -D action.duration="${ACTION_DURATION:-12s}" -D task.period=0 -D on.failure=continue -D budget.outage=150s \
        >"$work/$1.log" 2>&1 || status=1
    jq -r 'select(.event == "finished") | "\(.verdict): \(.faults): " +
        (.figures | "outage \(.longest_outage_ms) ms, new leader \(.new_leader_ms // "-"), converged \(.converge_ms)")' \
        "$work/$1/tasks.jsonl"
}

measure hdfs HdfsActionProvider 12
measure hbase HBaseActionProvider 21

if ((status == 0)); then rm -r "$work"; else echo "the runs are in $work"; fi
exit "$status"
