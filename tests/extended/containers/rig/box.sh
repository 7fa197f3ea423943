#!/usr/bin/env bash
# usage: box.sh up NAME BUILD | box.sh in NAME COMMAND... | box.sh down NAME | box.sh home
# A box is a set of namespaces in which kubelet and dockerd may run. Its root is user 1000000 outside, so the kernel
# refuses it the machine's sysctls, cgroups and devices, and it has no link to any network. Inside, /opt/failover is
# BUILD's portable archive and /opt/tests a copy of the folder above this one. It needs root.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# The box's user must reach this folder, and the box covers /var, /opt and /run.
rig=${FAILOVER_RIG:-/tmp/failover-rig}
box=$rig/boxes/${2:-}
readonly first_id=1000000
environment=(env -i HOME=/run/home "BOX=$box" "RIG=$rig" "KUBECONFIG=$box/admin.conf"
    "PATH=/opt/failover/bin:$rig/conda/bin:/usr/sbin:/usr/bin")

up() {
    local build=$1 holder outer
    mkdir -p "$rig/boxes"
    mkdir "$box" "$box/opt" "$box/opt/failover"
    tar --extract --strip-components 1 --directory "$box/opt/failover" \
        --file "$build/package/failover-$("$build/bin/failover" --version | cut -d' ' -f2)-linux-$(uname -m).tar.gz"
    cp -r "$here/.." "$box/opt/tests"
    cp "$build/image/failover.tar" "$box/opt"
    chown -R "$first_id:$first_id" "$box"

    unshare --user sleep 30 &
    holder=$!
    while [[ /proc/$holder/ns/user -ef /proc/$$/ns/user ]]; do sleep 0.02; done
    echo "0 $first_id 65536" >"/proc/$holder/uid_map"
    echo "0 $first_id 65536" >"/proc/$holder/gid_map"
    nsenter --target "$holder" --user "${environment[@]}" \
        unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc \
        bash "$box/opt/tests/rig/first-process.sh" </dev/null >"$box/first-process.log" 2>&1 &
    outer=$!
    for _ in {1..200}; do
        [[ ! -e $box/ready ]] || break
        sleep 0.05
    done
    kill "$holder"
    if [[ ! -e $box/ready ]]; then
        cat "$box/first-process.log" >&2
        exit 1
    fi
    tr -d ' ' <"/proc/$outer/task/$outer/children" >"$box/pid"
    readlink "/proc/$(<"$box/pid")/ns/pid" >"$box/namespace"
}

# The end of the box's first process ends every process, mount and interface in it.
down() {
    local pid
    if [[ -e $box/namespace ]] && pid=$(<"$box/pid") && [[ $(readlink "/proc/$pid/ns/pid") == "$(<"$box/namespace")" ]]; then
        kill -KILL "$pid"
        while [[ -e /proc/$pid/ns/pid ]]; do sleep 0.05; done
    fi
    rm -rf --one-file-system "$box"
}

case ${1:-}:$# in
home:1) echo "$rig" ;;
up:3) up "$3" ;;
down:2) down ;;
in:*) exec nsenter --target "$(<"$box/pid")" --user --net --mount --pid --cgroup --uts --ipc "${environment[@]}" "${@:3}" ;;
*)
    sed -n '2s/^# //p' "${BASH_SOURCE[0]}" >&2
    exit 3
    ;;
esac
