#!/usr/bin/env bash
# Unpacks Kubernetes, containerd and Docker for box.sh, and makes the images that the tests run. It installs none of
# them, so that none can start outside a box.
set -euo pipefail
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")"

pack=$PWD/../../../../conf/image/pack.sh
rig=$(bash box.sh home)
[[ ! -e $rig/unpacked-1 ]] || exit 0
echo "unpacking Kubernetes and Docker into $rig"
rm -rf "$rig"/{apt,conda,deb}
mkdir -p "$rig"/apt/{lists,cache/archives}/partial
cd "$rig/apt"

# Later releases of Kubernetes refuse cgroup v1. The files are copies, since the box's user must read them.
micromamba create --yes --quiet --always-copy --prefix "$rig/conda" --override-channels -c conda-forge \
    kubernetes-{server,node,client}=1.34.3 coredns docker-compose

apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
wanted=(containerd runc containernetworking-plugins catatonit iptables nftables etcd-server etcd-client docker.io)
"${apt[@]}" update
mapfile -t lacking < <("${apt[@]}" --simulate --no-install-recommends install "${wanted[@]}" | awk '/^Inst/ { print $2 }')
"${apt[@]}" download "${wanted[@]}" "${lacking[@]}"
for package in ./*.deb; do
    dpkg --extract "$package" "$rig/deb"
done
for name in ip{,6}tables{,-save,-restore}; do
    ln -sf xtables-nft-multi "$rig/deb/usr/sbin/$name"
done

bash "$pack" "$PWD/pause" localhost/pause:1 "$rig/images/pause.tar" "$rig/deb/usr/bin/catatonit"
# kubelet gives the sandbox no command.
mkdir sandbox
tar --extract --file "$rig/images/pause.tar" --directory sandbox
sed -i 's/"Cmd": \["sh"\]/"Entrypoint": ["catatonit", "-P"]/' sandbox/config.json
tar --create --file "$rig/images/pause.tar" --directory sandbox manifest.json config.json layer.tar
bash "$pack" "$PWD/etcd" localhost/etcd:1 "$rig/images/etcd.tar" "$rig"/deb/usr/bin/etcd{,ctl}
cd "$rig"
rm -rf apt
touch unpacked-1
