#!/usr/bin/env bash
# The test of the tester: planted damage is caught, healthy systems pass, and no pair of faults leaves anything.
#   PARTS   any of "saboteurs", "storms" and "pairs"
set -euo pipefail

status=0
for part in ${PARTS:-saboteurs storms pairs}; do
    echo "-- $part"
    bash "tests/bench/trust/$part.sh" || status=1
done
exit "$status"
