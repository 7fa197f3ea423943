#!/usr/bin/env bash
# Installs two releases of Redis into the cache. It needs micromamba on the PATH.
set -euo pipefail

readonly cache="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}"

for version in 7.4.0 7.4.7; do
    [[ -d $cache/redis-$version/bin ]] ||
        micromamba create --yes --quiet --prefix "$cache/redis-$version" --override-channels -c conda-forge \
            "redis-server==$version"
done
