# shellcheck shell=bash
# Arguments: kubernetes|compose [TASKS]. Random tasks pass with real failovers, and serializable reads fail.
tasks=${2:-30}
as=()
if [[ $1 == kubernetes ]]; then
    etcd_in_kubernetes 10s
    as=(limited default)
else
    etcd_in_compose
fi

exits 0 "${as[@]}" failover run etcd/Failover.xml -D "rounds=$tasks" -D task.period=1s --out random
holds random/result.json ".[0] | .tasks == $tasks and .inconclusive_tasks == 0"
failovers=$(jq --slurp 'map(select(.event == "finished" and .figures.new_leader_ms)) | length' random/tasks.jsonl)
((failovers > 0)) || fail "no task changed the leader"
finds_stale_reads "${as[@]}"
echo "$1: $tasks tasks passed, $failovers with a new leader: $(jq -c '.by_action | map_values(.proven)' random/result.json)"
