#!/usr/bin/env bash
# usage: setup.sh [VERSION...]. Builds etcd from its Go module into $FAILOVER_CACHE/etcd-VERSION.
# It needs Go 1.21 or later on the PATH, which fetches the compiler that a newer etcd asks for.
set -euo pipefail

readonly cache="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}"
readonly module=go.etcd.io/etcd/server/v3

(($# > 0)) || set -- 3.5.0 3.5.37
for version in "$@"; do
    home=$cache/etcd-$version
    [[ ! -x $home/etcd ]] || continue
    echo "building etcd $version into $home"
    rm -rf "$home"
    mkdir -p "$home"
    # `go install` refuses this module because of its replace directives, so an empty module requires it.
    (cd "$home" && go mod init etcd-build && go get "$module@v$version" && go build -o etcd.new "$module")
    mv "$home/etcd.new" "$home/etcd"
done
