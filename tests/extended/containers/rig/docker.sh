#!/usr/bin/env bash
# Inside a box: starts dockerd with the images loaded.
set -euo pipefail
cd "$BOX"

mkdir -p log /run/xdg
PATH=/usr/sbin:/usr/bin XDG_RUNTIME_DIR=/run/xdg setsid -f dockerd --rootless --host unix:///run/docker.sock \
    --data-root /var/lib/docker --userland-proxy-path /usr/sbin/docker-proxy --oom-score-adjust 0 \
    --bip 10.202.0.1/24 --default-address-pool base=10.203.0.0/16,size=24 </dev/null >log/dockerd.log 2>&1
timeout 60 sh -c 'until docker version; do sleep 0.2; done' >/dev/null 2>&1
for image in "$RIG/images/etcd.tar" /opt/failover.tar; do
    docker load --quiet --input "$image"
done
