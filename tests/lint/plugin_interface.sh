#!/usr/bin/env bash
# Fails if the code of the plugin interface's headers has changed and the interface's number has not. Comments and
# layout do not count. tests/lint/plugin_interface.txt has a line for each number, with the digest of its headers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

mapfile -t headers <framework/cmake/plugin-interface.txt
number=$(grep -oP 'FAILOVER_PLUGIN_VERSION "interface \K\d+' framework/core/plugin_entry.hpp)
digest=$(sed 's|//.*||; s|\\$||' "${headers[@]}" | tr -d ' \n' | sha256sum | cut -c1-16)
if ! grep -qx "$number $digest" tests/lint/plugin_interface.txt; then
    echo "The plugin interface has changed. Unless number $number is still unreleased, raise it in" \
        "framework/core/plugin_entry.hpp. Then put it in tests/lint/plugin_interface.txt with $digest." >&2
    exit 1
fi

while read -r included; do
    if ! grep -q "/$included$" framework/cmake/plugin-interface.txt; then
        echo "$included is included by the plugin interface, and must be listed as part of it." >&2
        exit 1
    fi
done < <(grep -ohP '#include <failover/\K[^>]+' "${headers[@]}" | sort -u)
