#!/usr/bin/env bash
# SIGKILL at random moments. Each repeat kills a campaign 4 times, a collector 6 times and its source 3 times,
# and compares the stores with the journals. Argument: [REPEATS].
set -euo pipefail
build=${FAILOVER_BUILD:-build}
exec "$build/tests/bin/test_nightly" --gtest_filter='*.Killing*' --gtest_repeat="${1:-25}" --gtest_brief=1
