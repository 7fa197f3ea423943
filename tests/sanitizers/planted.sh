#!/usr/bin/env bash
# Shows that a build, under watch.sh, fails for each planted mistake and for nothing else.
# Arguments: BUILD MISTAKE...
set -euo pipefail
watched=(bash "$(dirname "${BASH_SOURCE[0]}")/watch.sh" "$1/tests/bin/planted")

"${watched[@]}" none
for mistake in "${@:2}"; do
    if said=$("${watched[@]}" "$mistake") || [[ $said != *"Sanitizer: $mistake"* ]]; then
        echo "a planted $mistake went unreported: $said" >&2
        exit 1
    fi
    echo "a planted $mistake is reported"
done
