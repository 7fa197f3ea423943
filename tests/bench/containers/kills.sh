# shellcheck shell=bash
# shellcheck disable=SC2154  # `begin` sets campaign
# Arguments: kubernetes|compose [TRIALS]. Kills the controller, the agent's container or the server's in mid-fault.
# No fault may be in force 2 s after its lease, and no task that lost its fault may pass.
kind=$1 trials=${2:-50}
readonly lease=3 held=7
if [[ $kind == kubernetes ]]; then
    etcd_in_kubernetes 2s
    nodes=(etcd-0 etcd-1 etcd-2)
else
    etcd_in_compose
    nodes=(n1 n2 n3)
fi
victims=(controller agent server)
faults=('"Partition"' '"PauseProcess"' '"NetworkDown"' '"DiskSlow"' '"NetworkDelay" delay="700ms"')

for ((trial = 0; trial < trials; ++trial)); do
    victim=${victims[trial % 3]} fault=${faults[trial % 5]} place=$((RANDOM % 3))
    node=${nodes[place]} peer=${nodes[(place + 1) % 3]} run=trial-$trial
    written trial.xml etcd/Failover.xml "<action type=$fault target='$node' duration='${held}s'/>"
    begin "$run" trial.xml -D "action.lease=${lease}s" -D recovery.timeout=20s
    is_afflicted "$node" "$peer" || fail "$run: $fault cannot be seen on $node"
    sleep "0.$((RANDOM % 10))"
    case $victim in
    controller) pgrep --parent "$campaign" && echo "$campaign" ;;
    agent) agents_beside "$node" ;;
    server) server_of "$node" ;;
    esac | end_all
    # A pod's network, and a fault on it, outlive the server. That lease is renewed until the fault's end.
    kept=false
    [[ $kind:$victim != kubernetes:server || $fault == *Pause* || $fault == *Disk* ]] || kept=true
    if $kept; then sleep $((held + 2)); else sleep $((lease + 2)); fi
    ! is_afflicted "$node" "$peer" || fail "$run: $fault outlasts its lease after the $victim was killed"
    status=0
    wait "$campaign" 2>/dev/null || status=$?
    $kept || ((status != 0)) || fail "$run passed although it lost its fault: $(<"$run.said")"
    echo "$run: $fault on $node, the $victim killed: status $status, $(grep -m1 -E '^(PASS|FAIL|INCON|ERROR)' "$run.said")"

    [[ $kind == kubernetes ]] || docker start "demo-$node-1" >/dev/null
    # A dead controller's claim ends 15 s after its last renewal.
    [[ $victim != controller ]] || sleep $((15 - lease - 2))
    await 30 server_of "$node"
    await 5 is_clean "$node" "$peer"
done
echo "$kind: $trials trials left no fault, and passed no task that lost its fault"
