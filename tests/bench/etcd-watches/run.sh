#!/usr/bin/env bash
# Two bugs of etcd 3.4.23, which Debian 12 has: a watch misses a delete, and a stalled leader revokes leases.
# Argument: [TIMES]. With a later etcd first on the PATH, every run should pass instead.
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
times=${1:-5}
version=$(etcd --version | awk 'NR == 1 { print $3 }')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# count KIND ARGUMENT...
count() {
    local wanted=$1 right=0 run
    [[ $version == 3.4.23 ]] || wanted=pass
    for ((run = 0; run < times; ++run)); do
        "$failover" run "${@:2}" --out "$work/$1-$run" >/dev/null 2>&1 || true
        [[ $(jq -r '.kind // .verdict' "$work/$1-$run/result.json") != "$wanted" ]] || right=$((right + 1))
    done
    echo "etcd $version, ${*:2}: $wanted $right times of $times"
    ((right == times)) || status=1
}

count missed-event conf/examples/etcd-watch/Failover.xml -D var.revision=delete
count lease-ended-early conf/examples/etcd-lease/stalled-leader.xml
exit "$status"
