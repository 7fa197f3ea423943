#!/usr/bin/env bash
# Runs both Patroni examples TIMES times (default 5) beside an independent client, and requires each to end as it
# should, with an RTO and an RPO within 250 ms of that client's.
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
# A lab's services run as another user, who may not be able to read the checkout.
work=$(mktemp -d)
cp -r conf/examples/patroni{,-async} tests/bench/recovery/rows.py "$work"
chmod -R a+rX "$work"
sed -i "s|</cluster>|<service name='rows' nodes='store' needs='haproxy'><start>python3 $work/rows.py proxy</start></service>&|" \
    "$work/patroni/cluster.xml"

status=0
for ((run = 1; run <= ${TIMES:-5}; ++run)); do
    for expected in 'patroni pass' 'patroni-async fail'; do
        example=${expected% *}
        out=$work/$example-$run
        "$failover" run "$work/$example/Failover.xml" --out "$out" -D http.port=-1 >"$out.log" 2>&1 || true
        read -r verdict rto rpo < <(jq -r '"\(.verdict) \(.rto_ms // -1000) \(.rpo_ms // -1000)"' "$out/result.json")
        read -r true_rto true_rpo < <(grep -Ex '[0-9]+ [0-9]+' "$out/logs/store/rows.log" | tail -n 1)
        echo "$example: $verdict; RTO $rto ms against $true_rto, RPO $rpo ms against $true_rpo"
        [[ "$example $verdict" == "$expected" ]] || status=1
        (((rto - true_rto) ** 2 <= 250 ** 2 && (rpo - true_rpo) ** 2 <= 250 ** 2)) || status=1
    done
done

if ((status == 0)); then rm -r "$work"; else echo "the runs are in $work"; fi
exit "$status"
