#!/usr/bin/env bash
# Failover times of ZooKeeper, PostgreSQL and the Chronos stand-in: one fault, several rounds, in each example's lab.
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
times=${TIMES:-5}
work=$(mktemp -d)
status=0

# measure SYSTEM NAME ACTIONS
measure() {
    local run="$work/$1 $2"
    cat >"$run.xml" <<XML
<configuration>
  <include file="$PWD/conf/examples/$1/cluster.xml"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="action.duration" value="6s"/>
  <property name="rounds" value="$times"/>
  <task>$3</task>
</configuration>
XML
    if "$failover" run "$run.xml" --out "$run" >"$run.log" 2>&1; then
        printf '%-10s %-28s %s\n' "$1" "$2" "$(jq -r 'first(.by_action[]) |
            "outage \(.longest_outage_ms | "\(.p50) / \(.max)"), converged \(.converge_ms | "\(.p50) / \(.max)")"' \
            "$run/result.json")"
    else
        printf '%-10s %-28s did not pass: see %s\n' "$1" "$2" "$run.log"
        status=1
    fi
}

echo "median / worst of $times, in ms"
measure zookeeper "kill the leader" '<action type="KillProcess" target="role:leader"/>'
measure zookeeper "pause the leader" '<action type="PauseProcess" target="role:leader"/>'
measure zookeeper "isolate the leader" '<action type="Partition" target="role:leader"/>'
measure chronos "kill the master" '<action type="KillProcess" target="role:master"/>'
measure chronos "pause the master" '<action type="PauseProcess" target="role:master"/>'
measure chronos "isolate the master" '<action type="Partition" target="role:master"/>'
measure postgres "kill the primary and promote" '
    <action id="kill" type="KillProcess" target="role:primary" until="promote"/>
    <action id="promote" type="Promote" after="kill" until="kill.end"/>'

if ((status == 0)); then rm -r "$work"; fi
exit "$status"
