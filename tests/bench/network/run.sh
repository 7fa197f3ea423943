#!/usr/bin/env bash
# How fast a partition lands, on one node and on 50, and how exact a delay is under load.
set -euo pipefail
exec "${FAILOVER_BUILD:-build}/tests/bin/bench_network"
