#!/usr/bin/env bash
# Runs threads.xml in a lab while its live page and its history are being read. Argument: BUILD.
set -euo pipefail
failover=$1/bin/failover
dir=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$dir"' EXIT

# The address that the job last started prints into LOG.
address_in() {
    until grep -om1 'http://[^ ]*' "$1"; do
        kill -0 $! || { cat "$1" >&2 && return 1; }
        sleep 0.1
    done
}

touch "$dir"/{serve,run}.log
"$failover" serve "$dir" -D http.port=0 2>"$dir/serve.log" &
history=$(address_in "$dir/serve.log")
# The history's server refuses the alert, which is enough to have it sent.
"$failover" run "$(dirname "${BASH_SOURCE[0]}")/threads.xml" -D "output.dir=$dir" \
    -D "alert.webhook.url=$history" &>"$dir/run.log" &
campaign=$!
live=$(address_in "$dir/run.log")

while kill -0 "$campaign" 2>/dev/null; do
    # The live page goes away before the campaign's process does.
    curl -s --no-progress-meter --noproxy '*' --parallel --max-time 30 -w '%{stderr}%{http_code} %{url}\n' \
        "$live"{,state,metrics,jmx} "$history"{,feed} >/dev/null 2>>"$dir/answers" || true
    sleep 0.5
done
status=0
wait "$campaign" || status=$?
cat "$dir/run.log"

require() {
    "${@:2}" || { echo "campaign: expected $1" >&2 && exit 1; }
}
require "the verdict fail, not status $status" test "$status" = 1
require "three tasks" test "$(grep -c '"event":"finished"' "$dir/latest/tasks.jsonl")" = 3
require "an alert" grep -q 'webhook' "$dir/run.log"
for page in "$live"{,state,metrics,jmx} "$history"{,feed}; do
    require "an answer from $page" grep -qxF "200 $page" "$dir/answers"
done
echo "campaign: it failed by its threshold, as it is meant to"
