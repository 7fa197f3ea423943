#!/usr/bin/env bash
# Installs the kubectl that goes into the image, unless KUBECTL names one.
set -euo pipefail

readonly prefix="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}/kubectl"

[[ -z ${KUBECTL:-} && ! -e $prefix/bin/kubectl ]] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "the image needs kubectl 1.33 or later: set KUBECTL to its path, or install micromamba to fetch one" >&2
    exit 3
fi
micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge kubernetes-client=1.34.3
