#!/usr/bin/env bash
# An idle agent's memory, and what 200 kills at random moments leave behind. Arguments: [TRIALS [SEED]].
set -euo pipefail
exec "${FAILOVER_BUILD:-build}/tests/bin/bench_leases" "$@"
