#!/usr/bin/env bash
# Checks each folder's <failover/...> includes against the layers in docs/architecture.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

status=0

libraries_in() {
    grep -rhoP '(failover_library\(|include/failover/)\K[\w-]+' --include=CMakeLists.txt "$@"
}

# may_use FOLDER FOLDER...: the first may include its own headers, base, and those of the others.
may_use() {
    local allowed
    allowed=$(libraries_in framework/base "$@" | paste -sd '|')
    if grep -rnP "#include <failover/(?!($allowed)/)" "$1"; then
        echo "layers: $1 may use only ${allowed//|/, }" >&2
        status=1
    fi
}

agent_client=(machine-failover/client machine-failover/protocol)

may_use framework/base
may_use framework/core
may_use machine-failover
may_use validators/history
may_use validators/workload framework/core validators/history
for folder in framework/campaign framework/report policies validators/transport; do
    may_use "$folder" framework/core
done
for folder in actions framework/hosts framework/load framework/monitor; do
    may_use "$folder" framework/core "${agent_client[@]}"
done
may_use framework/lab framework/core framework/hosts "${agent_client[@]}"
may_use framework/store framework/core framework/report
may_use framework/alert framework/core framework/report
may_use framework/web framework/core framework/report framework/store
may_use framework/shrink framework/core policies
may_use validators/hadoop framework/core validators/transport
for folder in validators/*/; do
    case $folder in
    */chronos/) builds_on=(validators/zookeeper) ;;
    */hdfs/ | */hbase/) builds_on=(validators/{hadoop,hdfs}) ;;
    *) builds_on=() ;;
    esac
    may_use "$folder" framework/core validators/{history,transport,workload} "${builds_on[@]}"
done
exit "$status"
