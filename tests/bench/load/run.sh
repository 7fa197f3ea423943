#!/usr/bin/env bash
# The load engine beside wrk and redis-benchmark, and its memory. usage: run.sh [speed] [memory]
# Client and server share one core, because on two cores identical runs differ by up to a factor of two.
set -euo pipefail

if [[ -z ${IN_OWN_NETWORK:-} ]]; then
    IN_OWN_NETWORK=1 exec unshare --map-root-user --net bash "$0" "$@"
fi
ip link set lo up
ulimit -n "$(ulimit -Hn)"

failover=$(realpath "${FAILOVER_BUILD:-build}/bin/failover")
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
readonly http='<http url="http://127.0.0.1:8080/"/>'
missed=0

start_servers() {
    cat >nginx.conf <<'TEXT'
user root root; daemon off; master_process off; pid nginx.pid;
events { worker_connections 12000; }
http {
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    access_log off; keepalive_requests 1000000000;
    server { listen 127.0.0.1:8080 backlog=4096; return 200 ok; }
}
TEXT
    taskset -c 0 nginx -p . -c nginx.conf -e stderr &
    taskset -c 0 redis-server --bind 127.0.0.1 --save '' >/dev/null &
    timeout 30 sh -c 'until redis-cli ping && [ -e nginx.pid ]; do sleep 0.1; done' >/dev/null 2>&1
}

# Leaves "USER SYSTEM PEAK_KIB" in the file `spent`.
timed() {
    taskset -c 0 /usr/bin/time -o spent -f '%U %S %M' "$@"
}

# record NAME REQUESTS: notes thousands of requests for each CPU-second of the last timed command.
record() {
    awk -v requests="$2" '{ print requests / ($1 + $2) / 1000 }' spent >>"$1.rate"
}

# ours NAME ATTRIBUTES SAMPLER [ARGUMENT...]
ours() {
    echo "<configuration><load $2>$3</load></configuration>" >load.xml
    rm -rf run
    timed "$failover" load load.xml --out run -D load.threshold.error.ratio=0 "${@:4}" >output 2>&1 ||
        { cat output; exit 1; }
    record "$1" "$(jq .load.requests run/result.json)"
    jq .load.latency_ms.p50 run/result.json >>"$1.p50"
    jq .load.jtl_dropped run/result.json >>"$1.dropped"
    awk '{ print $3 / 1024 }' spent >"$1.mib"
}

median() {
    sort -g "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# report LABEL EXPRESSION [TARGET], where TARGET is a comparison such as ">= 0.9".
report() {
    local verdict=
    if (($# > 2)); then
        verdict="target $3"
        awk "BEGIN { exit !(($2) $3) }" || { verdict+=': MISSED'; missed=1; }
    fi
    printf '%-58s %9.2f  %s\n' "$1" "$(awk "BEGIN { print $2 }")" "$verdict"
}

speed() {
    local busy='connections="64" duration="3s"' name
    for _ in 1 2 3; do
        timed wrk -t1 -c64 -d3s http://127.0.0.1:8080/ >output
        record wrk "$(awk '/requests in/ { print $1 }' output)"
        ours http "$busy" "$http"
        ours logged "$busy" "$http" -D load.jtl=true
        timed redis-benchmark -t set -c 64 -n 300000 -q >/dev/null
        record redis-benchmark 300000
        ours redis "$busy" '<redis address="127.0.0.1">SET key:__rand_int__ xxx</redis>'
    done
    for name in wrk http logged redis-benchmark redis; do
        report "$name: thousand requests a CPU-second" "$(median "$name.rate")"
    done
    report 'HTTP against wrk' "$(median http.rate) / $(median wrk.rate)" '>= 0.9'
    report 'median latency, ms' "$(median http.p50)"
    report 'Redis against redis-benchmark' "$(median redis.rate) / $(median redis-benchmark.rate)" '>= 1.5'
    report 'cost of the JTL log, %' "100 * ($(median http.rate) / $(median logged.rate) - 1)" '< 15'
    report 'samples that the JTL log dropped' "$(sort -g logged.dropped | tail -1)" '== 0'
}

memory() {
    # One nginx worker leaves some of so many connections waiting for seconds.
    ours short 'connections="10000" ramp="2s" duration="8s" timeout="60s"' "$http"
    ours long 'connections="10000" ramp="2s" duration="32s" timeout="60s"' "$http"
    report '10,000 connections for 8 s, peak MiB' "$(cat short.mib)" '<= 100'
    report '10,000 connections for 32 s, peak MiB' "$(cat long.mib)" '<= 100'
    report 'growth, MiB' "$(cat long.mib) - $(cat short.mib)" '< 2'
}

start_servers
(($# > 0)) || set -- speed memory
for part in "$@"; do
    case $part in
    speed) speed ;;
    memory) memory ;;
    *) echo 'usage: run.sh [speed] [memory]' >&2 && exit 3 ;;
    esac
done
exit "$missed"
