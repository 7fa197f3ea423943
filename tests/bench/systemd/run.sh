#!/usr/bin/env bash
# Tries the packages and their units under a real systemd, in an emulated Debian 12 machine that only this script
# can reach, and has a campaign reboot that machine. It needs root, 3 GB and two idle cores.
#   MIRROR   Debian's archive      WORK   keeps the machine's files there, and goes on with those that it finds
#   ONLY=units   tries only the process faults on units      CGROUP=v1   boots with the legacy cgroup layout
set -euo pipefail

here=tests/bench/systemd
build=$(realpath "${FAILOVER_BUILD:-build}")
work=${WORK:-$(mktemp -d)}
tree=$work/tree

# The database is made here, where that takes seconds and not minutes. Patroni adopts it.
add_patroni() {
    printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$tree/usr/sbin/policy-rc.d"
    mkdir -p "$tree/etc/postgresql-common"
    echo 'create_main_cluster = false' >"$tree/etc/postgresql-common/createcluster.conf"
    DEBIAN_FRONTEND=noninteractive chroot "$tree" apt-get -y -o Dpkg::Options::=--force-confold \
        install --no-install-recommends patroni python3-etcd postgresql-15
    rm "$tree/usr/sbin/policy-rc.d"
    chroot "$tree" systemctl disable patroni postgresql
    LC_ALL=C chroot --userspec postgres:postgres "$tree" /usr/lib/postgresql/15/bin/initdb -N -A trust /var/lib/postgresql/data
}

make_tree() {
    debootstrap --variant=minbase --include=systemd-sysv,udev,linux-image-cloud-amd64,openssh-server,sudo,curl,jq,etcd-server \
        bookworm "$tree" ${MIRROR:+"$MIRROR"}
    add_patroni
    printf '[Match]\nName=e*\n[Network]\nDHCP=ipv4\n' >"$tree/etc/systemd/network/emulated.network"
    chroot "$tree" systemctl enable systemd-networkd
    mkdir -p "$tree/root/.ssh"
    ssh-keygen -q -t ed25519 -N '' -f "$tree/root/.ssh/id_ed25519"
    cp "$tree"/root/.ssh/{id_ed25519.pub,authorized_keys}
    printf '127.0.0.1 localhost guest\n127.0.0.11 n1\n127.0.0.12 n2\n127.0.0.13 n3\n' >"$tree/etc/hosts"
    echo guest >"$tree/etc/hostname"
}

make_disk() {
    cpack --config "$build/CPackConfig.cmake"
    cp "$build"/package/*.deb "$here"/{guest.sh,units.sh,agent.xml,units.xml,ssh.xml} "$tree/root"
    # What the packages need is installed here, where it takes seconds and not minutes.
    chroot "$tree" sh -c 'apt-get update && apt-get -y install /root/*.deb && dpkg --purge failover machine-failover'
    mke2fs -qF -t ext4 -d "$tree" "$work/disk" 3G
}

in_guest() {
    ssh -F none -i "$tree/root/.ssh/id_ed25519" -o "UserKnownHostsFile=$work/known_hosts" -o BatchMode=yes \
        -o StrictHostKeyChecking=accept-new -o ConnectTimeout=20 -o LogLevel=error root@127.0.0.1 "$@"
}

if [[ ${1:-} != isolated ]]; then
    mkdir -p "$work"
    [[ -e $tree/etc/systemd/network/emulated.network ]] || make_tree &>"$work/tree.log"
    make_disk &>"$work/disk.log"
    WORK=$work timeout 50m unshare --net --pid --fork --kill-child --mount-proc bash "$0" isolated ||
        { echo "failed; see $work" && exit 1; }
    [[ -n ${WORK:-} ]] || rm -r --one-file-system "$work"
    exit
fi

ip link set lo up
boot_options='root=/dev/vda rw console=ttyS0 quiet'
[[ ${CGROUP:-} != v1 ]] || boot_options+=' systemd.unified_cgroup_hierarchy=0 systemd.legacy_systemd_cgroup_controller=1'
qemu-system-x86_64 -accel tcg -smp 2 -m 2G -nodefaults -display none -serial "file:$work/console.log" \
    -kernel "$tree/vmlinuz" -initrd "$tree/initrd.img" -append "$boot_options" \
    -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" \
    -nic user,model=virtio-net-pci,restrict=on,hostfwd=tcp::22-:22,hostfwd=tcp::2379-:2379,hostfwd=tcp::9982-:9982 &
until in_guest true 2>/dev/null; do
    kill -0 $!
    sleep 2
done

# Runs in the guest the manual's blocks of commands that hold this text, as they are written.
from_the_manual() {
    awk -v RS='```' -v wanted="$2" 'sub(/^sh\n/, "") && index($0, wanted) { print; found = 1 } END { exit !found }' \
        "docs/$1" | in_guest 'cat >block.sh && bash -e block.sh >>manual.log 2>&1 || { cat manual.log; exit 1; }'
    echo "ok  $1: $2"
}

try_faults_on_units() {
    in_guest bash guest.sh write_units a_kill_holds_down_a_unit_with_restart a_supervised_unit_reports_its_true_time_down \
        a_crash_loop_goes_on_past_the_start_limit a_unit_that_tripped_its_start_limit_is_started \
        a_unit_without_a_main_process_is_hit_in_its_subgroup a_socket_that_systemd_holds_is_no_missed_server \
        faults_on_patroni_hit_postgresql postgresql_is_hit_after_patroni_has_died remove_units
}

in_guest bash guest.sh installing_starts_nothing
if [[ ${ONLY:-} == units ]]; then
    in_guest bash guest.sh start_the_agent
    try_faults_on_units
    exit
fi
from_the_manual install.md 'disable --now etcd'

in_guest bash guest.sh start_etcd
from_the_manual real-hosts.md 'cat > tasks.xml'
from_the_manual unattended.md 'useradd --system'
from_the_manual unattended.md 'enable --now failover-campaign.timer'
in_guest bash guest.sh the_campaign_unit_stops_with_its_verdict

in_guest bash guest.sh start_the_agent a_killed_agent_is_healed_and_restarted an_upgrade_heals
in_guest cat /etc/failover/token >"$work/token"
rm -rf "$work/run"
"$build/bin/failover" run "$here/reboot.xml" -D "agent.token.file=$work/token" --out "$work/run" 2>"$work/run.log"
try_faults_on_units
in_guest bash guest.sh a_removal_heals
