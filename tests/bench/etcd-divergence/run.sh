#!/usr/bin/env bash
# etcd 3.5.0 can record an entry as applied without applying it, so a member that is killed then diverges. It must
# fail as diverged within the time limit, and 3.5.37 must pass for as long.
#   LIMIT   the time limit, by default 5m
set -euo pipefail

readonly build=${FAILOVER_BUILD:-build}
readonly cache="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}"
# A lab's services run as another user, who may not be able to read the cache.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod a+rx "$scratch"
status=0

# try VERSION EXPECTED: EXPECTED is "pass" or a finding's kind.
try() {
    local began=$SECONDS result=$scratch/run-$1/result.json outcome
    install -m 755 "$cache/etcd-$1/etcd" "$scratch/etcd-$1"
    "$build/bin/failover" run tests/bench/etcd-divergence/Failover.xml -D "var.etcd=$scratch/etcd-$1" \
        -D "duration=${LIMIT:-5m}" --out "$scratch/run-$1" >"$scratch/output" 2>&1 || true
    outcome=$(jq -r 'if .verdict == "fail" then .kind else .verdict end' "$result")
    echo "etcd $1: $outcome after $(jq .tasks "$result") tasks and $((SECONDS - began)) s: $(jq -r .reason "$result")"
    if [[ $outcome != "$2" ]]; then
        echo "MISSED: expected $2"
        tail -n 30 "$scratch/output"
        status=1
    fi
}

try 3.5.0 replica-diverged
try 3.5.37 pass
exit "$status"
