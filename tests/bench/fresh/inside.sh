#!/usr/bin/env bash
# usage: inside.sh TREE SCRIPT. Runs SCRIPT as root of a debootstrap tree, with mounts and processes of its own. The
# root is pivoted, since the kernel denies user namespaces to a process in a chroot.
# shellcheck disable=SC2016
exec unshare --mount --pid --fork --kill-child sh -ec '
    mount --rbind "$1" "$1"; cd "$1"
    mount -t proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
    pivot_root . mnt; umount -l /mnt
    exec env -i FAILOVER_WERROR=ON HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin bash -ec "$2"' sh "$1" "$2"
