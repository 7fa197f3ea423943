#!/usr/bin/env bash
# What volumes and tracing cost real servers, and whether those servers work again after every fault.
set -euo pipefail
"${FAILOVER_BUILD:-build}/tests/bin/bench_disk" speed
"${FAILOVER_BUILD:-build}/tests/bin/bench_disk" faults
