#!/usr/bin/env bash
# In Redis 7.4.0, WAITAOF answers before the sync, so a power loss takes writes that it confirmed. That must fail,
# and 7.4.7 must pass, but only with redis.waitaof. It needs root.
#   TIMES   how often each is run, by default 5
set -euo pipefail

readonly build=${FAILOVER_BUILD:-build} times=${TIMES:-5}
readonly cache="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}"
# A lab's services run as another user, who may not be able to read the cache.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod a+rx "$scratch"
cp -r "$cache"/redis-7.4.{0,7} "$scratch"
status=0

# try VERSION WAITAOF EXPECTED: EXPECTED is "pass" or a finding's kind.
try() {
    local right=0 run
    for ((run = 1; run <= times; run++)); do
        "$build/bin/failover" run conf/examples/redis-waitaof/Failover.xml -D "redis.waitaof=$2" \
            -D "var.redis=$scratch/redis-$1/bin/redis-server" --out "$scratch/$1-$2-$run" >"$scratch/output" 2>&1 || true
        if [[ $(jq -r 'if .verdict == "fail" then .kind else .verdict end' "$scratch/$1-$2-$run/result.json") == "$3" ]]; then
            right=$((right + 1))
        else
            tail -n 10 "$scratch/output"
            status=1
        fi
    done
    echo "Redis $1, redis.waitaof=$2: $3 $right of $times times"
}

try 7.4.0 true lost-write
try 7.4.7 true pass
try 7.4.7 false lost-write
exit "$status"
