#!/usr/bin/env bash
# The controller's archive runs the etcd example, and skews a clock, in trees of Debian 11 and 13. Then hosts.sh goes
# from `failover init --hosts` to a verdict on three Debian 11 hosts. It needs root and 2 GB.
#   MIRROR   Debian's archive      TREES   keeps the trees there, and goes on with those that it finds
set -euo pipefail

build=$(realpath "${FAILOVER_BUILD:-build}")
trees=${TREES:-$(mktemp -d)}
cmake --build "$build" --target archives >/dev/null
archive=$(find "$build/package" -name 'failover-*.tar.gz' | sort -V | tail -n 1)

for release in bullseye trixie; do
    [[ -d $trees/$release ]] ||
        debootstrap --variant=minbase --include=etcd-server,iproute2,openssh-server,sudo "$release" "$trees/$release" \
            ${MIRROR:+"$MIRROR"} >"$trees/$release.log"
    rm -rf "${trees:?}/$release/opt/failover"
    mkdir "$trees/$release/opt/failover"
    tar -xzf "$archive" -C "$trees/$release/opt/failover" --strip-components=1
    touch "$trees/$release/etc/hosts"
    cp tests/bench/portable/clock.xml "$trees/$release/opt"
    # shellcheck disable=SC2016
    unshare --net bash tests/bench/fresh/inside.sh "$trees/$release" 'ip link set lo up; cd /tmp; set -o pipefail
        echo "Debian $(cat /etc/debian_version), $(etcd --version | sed -n 1p)"
        for file in /opt/failover/share/failover/examples/etcd/Failover.xml /opt/clock.xml; do
            /opt/failover/bin/failover run "$file" 2>log | sed -n 1p || { cat log; exit 1; }
        done'
    rm -r "${trees:?}/$release/opt/failover"
done

unshare --net --mount --pid --fork --kill-child --mount-proc bash tests/bench/portable/hosts.sh "$archive" "$trees/bullseye"
[[ -n ${TREES:-} ]] || rm -r --one-file-system "$trees"
