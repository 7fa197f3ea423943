#!/usr/bin/env bash
# Counts false alarms: the healthy examples on Debian's systems, first alone and then beside a busy core.
#   TASKS   for each example and each half       HALVES   "idle", "busy" or both
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
tasks=${TASKS:-13}
work=$(mktemp -d)
passed=0 planned=0 spinner=''
trap '[[ -z $spinner ]] || kill "$spinner"' EXIT

for half in ${HALVES:-idle busy}; do
    if [[ $half == busy ]]; then
        while :; do :; done &
        spinner=$!
    fi
    for example in etcd redis-sentinel zookeeper postgres; do
        run=$work/$example-$half
        "$failover" run "conf/examples/$example/Failover.xml" -D "rounds=$tasks" -D on.failure=continue \
            --out "$run" >"$run.out" 2>"$run.err" || true
        printf '%-15s %-5s %s\n' "$example" "$half" "$(head -1 "$run.out")"
        planned=$((planned + tasks))
        # A finding between tasks fails the run and none of its tasks.
        passed=$((passed + $(jq 'if .verdict == "pass" then .tasks - .inconclusive_tasks else 0 end' "$run/result.json")))
    done
done

echo "$passed of $planned tasks passed in runs that passed (target: all, of at least 100)"
if ((passed == planned)); then rm -r "$work"; else echo "the runs are in $work"; fi
((passed == planned))
