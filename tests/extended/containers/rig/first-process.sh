#!/usr/bin/env bash
# The first process of a box. It gives the box its own /etc, /var, /opt, /run and /dev, the unpacked programs in /usr,
# and a view of the cgroups that it cannot write to.
set -euo pipefail
cd "$BOX"

hostname node1
ip link set lo up
mount -t overlay overlay -o "lowerdir=/usr:$RIG/deb/usr" /usr

mkdir -p etc var/{cache,lib,log,tmp} dev
ln -s /run var/run
cp -r /etc/{alternatives,group,ld.so.cache,nsswitch.conf,os-release,passwd,protocols,services} etc
ln -s /proc/self/mounts etc/mtab
printf '%s\n' '127.0.0.1 localhost' '10.200.0.1 node1' >etc/hosts
echo 'nameserver 10.200.0.1' >etc/resolv.conf
tr -d - </proc/sys/kernel/random/uuid >etc/machine-id
for folder in etc var opt; do
    mount --bind "$folder" "/$folder"
done
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/home

mount -t tmpfs -o mode=755 tmpfs dev
mkdir dev/{mqueue,pts,shm}
for device in full null random tty urandom zero; do
    touch "dev/$device"
    mount --bind "/dev/$device" "dev/$device"
done
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
for link in ptmx:pts/ptmx fd:/proc/self/fd stdin:fd/0 stdout:fd/1 stderr:fd/2; do
    ln -s "${link#*:}" "dev/${link%:*}"
done
mount --rbind dev /dev

mount -t sysfs sysfs /sys
if grep -q '^[1-9]' /proc/self/cgroup; then
    mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
    for controller in blkio cpu cpuacct cpuset devices freezer memory pids; do
        mkdir "/sys/fs/cgroup/$controller"
        mount -t cgroup -o "ro,$controller" cgroup "/sys/fs/cgroup/$controller"
    done
else
    mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup
fi
mount --make-rshared /
touch ready
exec catatonit -P
