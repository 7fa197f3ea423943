#!/usr/bin/env bash
# How many operations the validators record and judge on one Redis, beside redis-benchmark, and in how much memory.
# usage: run.sh [SHORT_SECONDS LONG_SECONDS [ARGUMENT...]], where the arguments go to `failover run`.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
failover=$(realpath "${FAILOVER_BUILD:-build}/bin/failover")
short=${1:-5} long=${2:-30}
arguments=("${@:3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
missed=0

# report LABEL EXPRESSION [TARGET], where TARGET is a comparison such as ">= 0.9".
report() {
    local verdict=
    if (($# > 2)); then
        verdict="target $3"
        awk "BEGIN { exit !(($2) $3) }" || { verdict+=': MISSED'; missed=1; }
    fi
    printf '%-58s %9.1f  %s\n' "$1" "$(awk "BEGIN { print $2 }")" "$verdict"
}

# As many connections as the validators have, values of their average size, and no pipelining.
peer() {
    # shellcheck disable=SC2016
    unshare --map-root-user --net --pid --kill-child sh -ec '
        ip link set lo up
        redis-server --bind 127.0.0.1 --save "" >/dev/null &
        timeout 30 sh -c "until redis-cli ping; do sleep 0.1; done" >/dev/null 2>&1
        redis-benchmark -t set,get -c 16 -P 1 -d 600 -n "$0" --csv' "$((short * 40000))" >peer.csv
    report 'redis-benchmark, SET and GET: operations a second' "$(tr -d '"' <peer.csv |
        awk -F, '$1 == "SET" || $1 == "GET" { seconds += 1 / $2 } END { print 2 / seconds }')"
}

# ours SECONDS. The rate counts successes, from the clients' first call to their last.
ours() {
    local successes nanoseconds
    rm -rf run
    /usr/bin/time -o spent -f %M "$failover" run "$here/redis.xml" --out run -D heal.dir="$work/owed" \
        -D action.duration="$1s" "${arguments[@]}" >output 2>&1 || { cat output; exit 1; }
    successes=$(jq -s 'map(.figures.operations.ok // 0) | add' run/tasks.jsonl)
    nanoseconds=$(grep -m1 '"final":true' run/history/*.jsonl -B1 | head -1 | jq .time)
    report "$1 s: operations a second" "$successes / $nanoseconds * 1e9" '>= 40000'
    report "$1 s: peak MiB of the largest process" "$(cat spent) / 1024" '<= 256'
}

peer
ours "$short"
ours "$long"
exit "$missed"
