# shellcheck shell=bash
# What the benchmarks of `failover check` share. A benchmark writes $scratch/history, and ends with `exit "$status"`.
# shellcheck disable=SC2034

readonly build=${FAILOVER_BUILD:-build}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# time_check VERDICT ARGUMENT...: sets `seconds` (CPU) and `mib` (peak memory) to those of the median of three runs,
# each of which must print that verdict.
time_check() {
    : >"$scratch/times"
    for _ in 1 2 3; do
        /usr/bin/time -q -a -o "$scratch/times" -f '%U %S %M' \
            "$build/bin/failover" check "${@:2}" "$scratch/history" >"$scratch/output" || true
        if ! grep -q "^$1:" "$scratch/output"; then
            echo "The verdict is not $1: $(head -n 1 "$scratch/output")" >&2
            exit 1
        fi
    done
    read -r seconds mib < <(awk '{ printf "%.2f %.0f\n", $1 + $2, $3 / 1024 }' "$scratch/times" | sort -n | sed -n 2p)
}

# report TEXT CONDITION: the condition is in awk.
report() {
    if awk "BEGIN { exit !($2) }"; then
        echo "$1"
    else
        echo "$1: MISSED"
        status=1
    fi
}

ratio() {
    awk "BEGIN { printf \"%.1f\", $1 / $2 }"
}
