#!/usr/bin/env bash
# usage: run.sh [NAME...]. Shows again what hunts found in the newest releases. Each folder beside this file has the
# schedule, in Failover.xml; a script that shows the same without failover, in alone.sh; and bug.txt, with the
# "kind" of the failure and the "release". It needs root.
#   TIMES   how often each schedule is run, by default 5
set -euo pipefail
bugs=tests/bench/finds
# shellcheck source=tests/bench/bugs/bugs.sh
source tests/bench/bugs/bugs.sh

readonly times=${TIMES:-5}
names=$(chosen_bugs "$@")
status=0
for name in $names; do
    release=$(fact_of "$name" release)
    kind=$(fact_of "$name" kind)
    prepare "$release"
    failures=0
    for ((run = 1; run <= times; run++)); do
        out=$scratch/$name-$run
        PATH=$home/bin:$PATH "$failover" run "$bugs/$name/Failover.xml" "${definitions[@]}" -D http.port=-1 --out "$out" \
            >"$out.txt" 2>&1 || true
        [[ ! $(jq -r .kind "$out/result.json") =~ ^($kind)$ ]] || failures=$((failures + 1))
    done
    echo "$name, $release: $kind $failures times of $times"
    ((failures * 5 >= times * 4)) || status=1
    unshare --net bash "$bugs/$name/alone.sh" "$home/bin" || status=1
done
finish "$status"
