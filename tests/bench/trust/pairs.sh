#!/usr/bin/env bash
# Every pair of fault types overlaps on one node and is healed in either order; nothing may remain.
# Arguments: [STRIDE [TYPE...]] runs every STRIDEth trial, among those types.
set -euo pipefail
exec "${FAILOVER_BUILD:-build}/tests/bin/bench_pairs" "$@"
