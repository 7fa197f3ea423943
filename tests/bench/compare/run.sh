#!/usr/bin/env bash
# Tests `failover compare` on real etcd. Of PAIRS pairs of runs of one cluster (default 40), at most a twentieth may
# be called worse. Of DOUBLED runs with twice the election time-out (default 10), nine tenths must be.
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
pairs=${PAIRS:-40} doubled=${DOUBLED:-10}
work=$(mktemp -d)

campaign() {
    "$failover" run tests/bench/compare/Failover.xml --out "$work/$1" -D "var.timeout=$2" >"$work/$1.log" 2>&1 ||
        { echo "a run did not pass; see $work/$1.log" && exit 1; }
}

# count_worse COUNT TIMEOUT: compares COUNT new pairs of runs, of which each second has that time-out.
count_worse() {
    local pair status
    worse=0
    for ((pair = 1; pair <= $1; ++pair)); do
        campaign "$2-$pair-a" 500
        campaign "$2-$pair-b" "$2"
        status=0
        "$failover" compare "$work/$2-$pair-a" "$work/$2-$pair-b" >"$work/$2-$pair.txt" || status=$?
        ((status <= 1)) || { echo "two runs could not be compared; see $work/$2-$pair.txt" && exit 1; }
        worse=$((worse + status))
    done
}

count_worse "$pairs" 500
false_alarms=$worse
echo "one cluster: worse in $false_alarms of $pairs pairs"
count_worse "$doubled" 1000
echo "twice the election time-out: worse in $worse of $doubled pairs"
((false_alarms * 20 <= pairs && worse * 10 >= doubled * 9)) || { echo "the runs are in $work" && exit 1; }
rm -r "$work"
