#!/usr/bin/env bash
# How long each page of `failover serve` takes with a million tasks stored, which needs 3 GB in TMPDIR. Fails
# if any request takes 200 ms. Argument: [TASKS].
set -euo pipefail
build=${FAILOVER_BUILD:-build}
tasks=${1:-1000000}
dir=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$dir"' EXIT

"$build/tests/bin/bench_store" "$dir/failover.db" "$tasks"
echo "$tasks tasks stored in $SECONDS s, $(du -m "$dir/failover.db" | cut -f1) MiB"
"$build/bin/failover" serve "$dir" -D http.port=0 2>"$dir/log" &
until url=$(grep -o 'http://[^ ]*' "$dir/log"); do
    kill -0 $!
    sleep 0.1
done

# It asks for compression as a browser does.
get() {
    curl -fsS --noproxy '*' -H 'Accept-Encoding: gzip, deflate, br' "$url$1" "${@:2}"
}

all=$(get '?span=all&format=json')
[[ $(jq .totals.tasks <<<"$all") == "$tasks" ]]
old_month=$(jq -r '.bars[3] | "?from=\(.from)&to=\(.to)"' <<<"$all")
old_task=$(get "$old_month&tasks=all&format=json" | jq -r '.tasks.rows[0] | "run=\(.run)&task=\(.task)"')
older=$(jq -r '.bars[3] | "before=\(.to)&sequence=0&runs=500"' <<<"$all")

status=0
printf '%-64s %9s %9s\n' page 'median ms' 'worst ms'
for page in '?span='{hour,day,week,month,year,all} '?span=all&subject=redis,%20lab' '?span=all&subject=none&tasks=all' \
    "?span=all&tasks=all&$older" "$old_month" "run?${old_task%&*}" "task?$old_task" feed; do
    for _ in {1..21}; do
        get "$page" -o /dev/null -w '%{time_total}\n'
    done | sort -n | awk -v page="/$page" '
        NR == 11 { median = $1 }
        END { printf "%-64s %9.1f %9.1f\n", page, median * 1000, $1 * 1000; exit !(NR == 21 && $1 < 0.2) }' || status=1
done
exit "$status"
