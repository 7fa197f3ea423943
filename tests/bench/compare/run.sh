#!/usr/bin/env bash
# Tests `failover compare` on real etcd. Of PAIRS pairs of runs of one cluster (default 40), at most a twentieth may
# be called worse. Of DOUBLED runs with twice the election time-out (default 10), nine tenths must be.
#   JOBS   how many pairs run at once (default 1)
set -euo pipefail

failover=${FAILOVER_BUILD:-build}/bin/failover
pairs=${PAIRS:-40} doubled=${DOUBLED:-10}
work=$(mktemp -d)

campaign() {
    "$failover" run tests/bench/compare/Failover.xml --out "$work/$1" -D "var.timeout=$2" >"$work/$1.log" 2>&1 ||
        { echo "a run did not pass; see $work/$1.log" && exit 1; }
}

# compare_pair NUMBER TIMEOUT: leaves the exit status of `compare` in a file. The second run has that time-out.
compare_pair() {
    local name=$2-$1 status=0
    campaign "$name-a" 500
    campaign "$name-b" "$2"
    "$failover" compare "$work/$name-a" "$work/$name-b" >"$work/$name.txt" || status=$?
    echo "$status" >"$work/$name.status"
}

# count_worse COUNT TIMEOUT
count_worse() {
    local pair
    for ((pair = 1; pair <= $1; ++pair)); do
        ((pair <= ${JOBS:-1})) || wait -n || true
        compare_pair "$pair" "$2" &
    done
    wait
    [[ $(cat "$work/$2"-*.status | grep -cx '[01]') == "$1" ]] ||
        { echo "some runs could not be compared; see $work" && exit 1; }
    worse=$(cat "$work/$2"-*.status | grep -cx 1 || true)
}

count_worse "$pairs" 500
false_alarms=$worse
echo "one cluster: worse in $false_alarms of $pairs pairs"
count_worse "$doubled" 1000
echo "twice the election time-out: worse in $worse of $doubled pairs"
((false_alarms * 20 <= pairs && worse * 10 >= doubled * 9)) || { echo "the runs are in $work" && exit 1; }
rm -r "$work"
