#!/usr/bin/env bash
# usage: hosts.sh ARCHIVE TREE, in network, mount and pid namespaces of its own. Three hosts, each an overlay of TREE,
# run Debian's etcd by its init script. They take logins only from a jump host, by an RSA key, for a user with sudo.
set -euo pipefail

archive=$1 tree=$2 inside=$PWD/tests/bench/fresh/inside.sh
work=$(mktemp -d)
trap 'cd /; umount --lazy "$work"; rmdir "$work"' EXIT
mount -t tmpfs none "$work"
mount -t tmpfs none /run
cd "$work"
tar -xzf "$archive"
PATH=$(echo "$work"/failover-*/bin):$PATH
ssh-keygen -q -N '' -t rsa -f key
ip link set lo up
ip link add lan up type bridge
ip address add 10.77.0.254/24 dev lan

members=db1=http://10.78.0.1:2380,db2=http://10.78.0.2:2380,db3=http://10.78.0.3:2380
number=0
for host in db1 db2 db3 jump; do
    address=10.77.0.$((++number)) peer=10.78.0.$number
    mkdir "$host"{,.upper,.work}
    mount -t overlay none -o "lowerdir=$tree,upperdir=$host.upper,workdir=$host.work" "$host"
    ip netns add "$host"
    ip link add "$host" up master lan type veth peer name eth0 netns "$host"
    printf '%s\n' 'link set lo up' 'link set eth0 up' 'address add '{"$address","$peer"}'/24 dev eth0' | ip -n "$host" -batch -
    cat >"$host/etc/default/etcd" <<TEXT
export ETCD_NAME=$host ETCD_INITIAL_CLUSTER=$members
export ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379 ETCD_ADVERTISE_CLIENT_URLS=http://$address:2379
export ETCD_LISTEN_PEER_URLS=http://$peer:2380 ETCD_INITIAL_ADVERTISE_PEER_URLS=http://$peer:2380
TEXT
    echo 'sre ALL=(ALL) NOPASSWD: ALL' >"$host/etc/sudoers.d/sre"
    echo "127.0.0.1 localhost $(hostname)" >"$host/etc/hosts"
    install -D -m 644 key.pub "$host/home/sre/.ssh/authorized_keys"
    echo "$address $(cat "$host/etc/ssh/ssh_host_rsa_key.pub")" >>known_hosts
    printf 'Host %s\n    HostName %s\n' "$host" "$address" >>config
    services='service ssh start'
    if [[ $host != jump ]]; then
        echo '    ProxyJump jump' >>config
        echo 'AllowUsers sre@10.77.0.4' >>"$host/etc/ssh/sshd_config"
        services+='; service etcd start'
    fi
    ip netns exec "$host" bash "$inside" "$work/$host" \
        "useradd -p '*' sre; mount -t tmpfs none /run; $services; sleep 900 & wait" >"$host.log" 2>&1 &
done
printf 'Host *\n    User sre\n    IdentityFile %s/key\n    UserKnownHostsFile %s/known_hosts\n' "$work" "$work" >>config
# shellcheck disable=SC2016
timeout 60 bash -c 'for n in 1 2 3; do until (exec 3<>/dev/tcp/10.77.0.$n/2379); do sleep 0.5; done; done; sleep 3' 2>/dev/null ||
    { cat ./*.log && exit 1; }

began=$SECONDS
failover init --hosts db1,db2,db3 --system etcd -D ssh.config=config
sed -n '/<cluster>/,/<\/cluster>/p' Failover.xml
failover run Failover.xml 2>log || { cat log && exit 1; }
echo "from the hosts' names to the verdict: $((SECONDS - began)) s"

cat >cut.xml <<'XML'
<configuration>
  <include file="Failover.xml"/>
  <property name="action.provider" value="FileActionProvider"/>
  <task name="both">
    <action type="Partition" target="db2" duration="5m"/>
    <action type="PauseProcess" target="db2" at="1s" duration="5m"/>
  </task>
</configuration>
XML
faults() {
    ip netns exec db2 nft list tables
    ps -eo stat=,comm= | awk '$1 ~ /^[Tt]/ && $2 == "etcd"'
}
failover run cut.xml >cut.log 2>&1 &
for ((tries = 0; $(faults | wc -l) < 2; ++tries)); do
    ((tries < 120)) || { cat cut.log && exit 1; }
    sleep 0.5
done
# The controller's whole machine dies: its worker, its gateway and its logins. They alone share this mount namespace.
for process in /proc/[0-9]*; do
    if [[ $(readlink "$process/ns/mnt") == "$(readlink /proc/self/ns/mnt)" ]] &&
        grep -qsE 'failover|^ssh' "$process/comm"; then
        kill -KILL "${process#/proc/}" || true
    fi
done
began=$SECONDS
while [[ -n $(faults) ]]; do
    ((SECONDS - began < 30)) || { faults && exit 1; }
    sleep 0.5
done
echo "a killed controller: no fault is left after $((SECONDS - began)) s"
sleep 15 # its claim runs out
failover heal Failover.xml --remove-agent
[[ -z $(find db?.upper -name machine-failover -type f) ]]
