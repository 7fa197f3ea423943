#!/usr/bin/env bash
# usage: unshare --net bash alone.sh BIN [UNCOMMITTED]. Without failover: times how long a former stream leader takes
# to catch up when it holds that many entries, by default 20, which were never committed. Exits 0 if it was over 10 s.
set -euo pipefail

server=$1/nats-server uncommitted=${2:-20}
work=$(mktemp -d)
declare -A pid
trap 'kill "${pid[@]}"; wait; rm -r "$work"' EXIT
ip link set lo up

start() {
    "$server" --jetstream --store_dir "$work/$1" --name "n$1" --port "422$1" --cluster_name c \
        --cluster "nats://127.0.0.1:622$1" --log "$work/$1.log" \
        --routes nats://127.0.0.1:6221,nats://127.0.0.1:6222,nats://127.0.0.1:6223 &
    pid[$1]=$!
}

crash() {
    kill -KILL "${pid[$1]}"
    wait "${pid[$1]}" 2>/dev/null || true
}

# ask NODE SUBJECT [BODY [PATIENCE]]: prints the reply.
ask() (
    exec 2>/dev/null
    exec 3<>"/dev/tcp/127.0.0.1/422$1" || exit
    printf 'CONNECT {"verbose":false}\r\nSUB r 1\r\nPUB %s r %d\r\n%s\r\n' "$2" "${#3}" "$3" >&3
    timeout "${4:-2}" sed -n '/^MSG/{n;p;q}' <&3
)

# await NODE SUBJECT BODY TEST: asks until the reply passes that test of jq's.
await() {
    until jq -en "input | $4" <<<"$(ask "$1" "$2" "$3")" >/dev/null 2>&1; do sleep 0.2; done
}

# shellcheck disable=SC2016 # the dollar sign is part of the subject
readonly api='$JS.API.STREAM'
all_current='.cluster.replicas | length == 2 and all(.current)'
for node in 1 2 3; do start "$node"; done
await 1 "$api.CREATE.s" '{"name": "s", "subjects": ["m"], "num_replicas": 3}' .cluster.leader
await 1 m first .seq
await 1 "$api.INFO.s" '' "$all_current"
old=$(ask 1 "$api.INFO.s" '' | jq -r '.cluster.leader[1:]')
others=($((old % 3 + 1)) $(((old + 1) % 3 + 1)))

for node in "${others[@]}"; do crash "$node"; done
for _ in $(seq "$uncommitted"); do ask "$old" m never-committed 0.02 || true; done
crash "$old"
for node in "${others[@]}"; do start "$node"; done
for _ in $(seq $((uncommitted * 2 + 10))); do await "${others[0]}" m committed .seq; done

start "$old"
began=$SECONDS
await "${others[0]}" "$api.INFO.s" '' "$all_current"
echo "with $uncommitted uncommitted entries, n$old caught up after $((SECONDS - began)) s and" \
    "$(grep -c 'Expected first catchup entry' "$work/$old.log") retries"
((SECONDS - began > 10))
