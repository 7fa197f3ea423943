#!/usr/bin/env bash
# usage: run.sh [NAME...]. Hunts on the newest release of each system. A line of hunts.txt has a name, a cluster, a
# release and the settings. It needs root.
#   BUDGET  seconds for each, by default 3600      JOBS   the hunt's --jobs
set -euo pipefail
# shellcheck source=tests/bench/bugs/bugs.sh
source tests/bench/bugs/bugs.sh

readonly hunts=tests/bench/newest/hunts.txt
names=${*:-$(cut -d ' ' -f 1 "$hunts")}
status=0
for name in $names; do
    if ! read -r _ cluster release < <(grep "^$name " "$hunts"); then
        echo "there is no hunt $name; choose from: $(cut -d ' ' -f 1 "$hunts" | xargs)" >&2
        exit 3
    fi
    prepare "$release"
    echo "-- $name: $release"
    PATH=$home/bin:$PATH "$failover" hunt "$cluster" "${definitions[@]}" --budget "${BUDGET:-3600}s" \
        ${JOBS:+--jobs "$JOBS"} --out "$scratch/$name" 2>"$scratch/$name.log" || status=1
done
finish "$status"
