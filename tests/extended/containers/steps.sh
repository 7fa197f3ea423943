# shellcheck shell=bash
# Inside a box: what the scenarios share. Each works in /opt/work.
set -euo pipefail
mkdir -p /opt/work
cd /opt/work

readonly manifests=/opt/failover/share/failover/kubernetes

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# await SECONDS COMMAND...
await() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "timed out: ${*:2}"
        sleep 0.1
    done
}

# exits STATUS COMMAND...: runs it, with its output in the file `said`.
exits() {
    local status=0
    echo "== ${*:2}"
    "${@:2}" >said 2>&1 || status=$?
    cat said
    ((status == $1)) || fail "it exited with $status, not $1"
}

# said PATTERN...: each occurs in that output.
said() {
    local pattern
    for pattern; do
        grep -qE -- "$pattern" said || fail "it did not say: $pattern"
    done
}

# refused PATTERN COMMAND...: it injects nothing, and gives the remedy once.
refused() {
    exits 3 "${@:2}"
    [[ $(grep -cE -- "$1" said) == 1 ]] || fail "it did not say exactly once: $1"
    ! grep -q 'task 1' said || fail "it began a task"
}

# written FILE CLUSTER_FILE ACTION...: a campaign that runs each ACTION, or list of them, once as a task.
written() {
    {
        echo "<configuration><include file='$2'/><property name='rounds' value='$(($# - 2))'/>"
        echo '<property name="action.provider" value="FileActionProvider"/>'
        echo '<property name="policy" value="OneByOneActionPolicy"/>'
        printf '<task>%s</task>\n' "${@:3}"
        echo '</configuration>'
    } >"$1"
}

# volume NAMESPACE CLAIM: a volume for that claim, since the rig has no provisioner.
volume() {
    install -d -m 777 "/var/lib/$1-$2"
    kubectl apply --filename - >/dev/null <<END
{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "$1-$2"},
 "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/var/lib/$1-$2"},
          "claimRef": {"namespace": "$1", "name": "$2"}}}
END
}

# account NAMESPACE: gives it the shipped Role, and writes NAMESPACE.conf for kubectl as its account.
account() {
    kubectl apply --namespace "$1" --filename "$manifests/role.yaml" >/dev/null
    jq --arg token "$(kubectl create token failover --namespace "$1" --duration 12h)" '.users[0].user = {$token}' \
        "$BOX/admin.conf" >"$1.conf"
}

# limited NAMESPACE COMMAND...: with no more than the shipped Role there.
limited() {
    KUBECONFIG=/opt/work/$1.conf "${@:2}"
}

# etcd_in_kubernetes [LONGEST_BACK_OFF]: leaves its <cluster> in etcd/Failover.xml.
etcd_in_kubernetes() {
    bash /opt/tests/rig/kubernetes.sh "$@"
    local index
    for index in 0 1 2; do
        volume default "data-etcd-$index"
    done
    kubectl apply --filename /opt/tests/etcd.yaml >/dev/null
    account default
    kubectl rollout status statefulset/etcd --timeout=120s >/dev/null
    exits 0 limited default failover init --namespace default etcd
}

# Leaves its <cluster> in etcd/Failover.xml.
etcd_in_compose() {
    bash /opt/tests/rig/docker.sh
    docker-compose --file /opt/tests/compose.yaml --progress quiet up --detach
    exits 0 failover init --project demo etcd
}

# server_of NODE: the process id of that member of etcd.
server_of() {
    pgrep --full "^etcd --name.$1 "
}

# agents_beside NODE: every process of that node's agents, their watchdogs and helpers included.
agents_beside() {
    local kind=net model
    if [[ -e /run/docker.sock ]]; then
        kind=mnt model=$(docker inspect --format '{{.State.Pid}}' "failover-agent-demo-$1-1")
    else
        model=$(server_of "$1")
    fi
    pgrep --ns "$model" --nslist "$kind" --full machine-failover
}

# Kills the processes whose ids it reads. They are stopped first, so that none heals when it sees another die.
end_all() {
    local doomed
    mapfile -t doomed
    ((${#doomed[@]} > 0)) || fail "there is no process to kill"
    kill -STOP "${doomed[@]}" 2>/dev/null || true
    kill -KILL "${doomed[@]}" 2>/dev/null || true
}

# is_afflicted NODE PEER: seen without the product, NODE is traced or stopped, or does not answer PEER at once.
is_afflicted() {
    local server address
    server=$(server_of "$1") || return 1
    if grep -qsP '^(TracerPid:\t[1-9]|State:\t[tT])' "/proc/$server"/task/*/status; then
        return 0
    fi
    address=$(nsenter --target "$server" --net ip -json -4 address show eth0 | jq -r '.[0].addr_info[0].local')
    # A server that is starting refuses the connection, which is an answer too.
    [[ $(nsenter --target "$(server_of "$2")" --net curl --silent --output /dev/null --max-time 0.5 \
        --write-out '%{time_connect} %{exitcode}' "http://$address:2380/version") == '0.000000 28' ]]
}

# is_clean NODE PEER: nor has it any rules left.
is_clean() {
    ! is_afflicted "$@" && [[ $(nsenter --target "$(server_of "$1")" --net nft list tables) != *failover_* ]]
}

# begin RUN FILE [ARGUMENT...]: starts a campaign, as process `campaign`, and waits until its first fault is proven.
begin() {
    setsid failover run "$2" --out "$1" "${@:3}" >"$1.said" 2>&1 &
    campaign=$!
    until grep -qs '"fault_applied"' "$1/events.jsonl"; do
        kill -0 "$campaign" 2>/dev/null || fail "it applied no fault: $(<"$1.said")"
        sleep 0.05
    done
}

# ends_with STATUS RUN: that campaign does.
ends_with() {
    local status=0
    wait "$campaign" || status=$?
    tee said <"$2.said"
    ((status == $1)) || fail "it exited with $status, not $1"
}

# holds FILE FILTER: jq finds it true of the list of the file's values.
holds() {
    jq --slurp --exit-status "$2" "$1" >/dev/null || fail "this is not so in $1: $2"
}

# all_struck RUN: every action of it was proven, and met the system's own work.
all_struck() {
    holds "$1/tasks.jsonl" 'map(select(.event == "finished").actions[]) | length > 0 and all(.proven and .contact > 0)'
}

# finds_stale_reads [PREFIX...]: with serializable reads, an isolated leader fails the run, whose report has logs.
finds_stale_reads() {
    written stale.xml etcd/Failover.xml '<action type="Partition" target="role:leader" duration="5s"/>'
    exits 1 "$@" failover run stale.xml -D etcd.reads=serializable --out stale
    holds stale/result.json '.[0].kind == "stale-read"'
    grep -q 'became leader' stale/report.html || fail "the report has no log of a server"
}

# loses_its_agent NODE PEER: a pause ends when the agent's container dies, and its task does not pass.
loses_its_agent() {
    written lost.xml etcd/Failover.xml "<action type='PauseProcess' target='$1' duration='8s'/>"
    begin lost lost.xml -D action.lease=3s
    is_afflicted "$1" "$2" || fail "$1 is not paused"
    agents_beside "$1" | end_all
    await 5 is_clean "$1" "$2"
    ends_with 2 lost
}
