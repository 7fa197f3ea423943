#!/usr/bin/env bash
# usage: in-box.sh BUILD SCENARIO [ARGUMENT...]. Runs the script SCENARIO, after steps.sh, in a box of its own.
# With KEEP set, a box in which it failed stays up.
set -euo pipefail

if ((EUID != 0)); then
    echo "skipped: a box maps 65536 users, which needs root"
    exit 77
fi
box=$(dirname "${BASH_SOURCE[0]}")/rig/box.sh
name=$(basename "$2" .sh)-$$

leave() {
    if (($? != 0)) && [[ -n ${KEEP:-} ]]; then
        echo "the box stays up until: $box down $name"
    else
        bash "$box" down "$name"
    fi
}
trap leave EXIT
bash "$box" up "$name" "$1"
bash "$box" in "$name" bash -c "source /opt/tests/steps.sh; $(<"$2")" "$name" "${@:3}" </dev/null
