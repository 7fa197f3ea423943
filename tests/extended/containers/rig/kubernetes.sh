#!/usr/bin/env bash
# usage: kubernetes.sh [LONGEST_BACK_OFF]. Inside a box: starts a Kubernetes of one node, with the images loaded.
# $BOX/log has the daemons' logs.
set -euo pipefail
cd "$BOX"

readonly node=10.200.0.1
mkdir -p log pki /etc/cni/net.d

start() {
    setsid -f "$@" </dev/null >"log/$1.log" 2>&1
}

await() {
    for _ in {1..400}; do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.3
    done
    echo "timed out: $*" >&2
    return 1
}

certify() {
    openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -keyout "pki/$1.key" -out "pki/$1.crt" -subj "$2" "${@:3}" 2>/dev/null
}

# The pods' bridge has the node's address. The sysctl belongs to the box's own network.
ip link add cni0 address 02:00:00:00:00:01 type bridge
ip address add "$node/24" dev cni0
ip link set cni0 up
ip route add 10.201.0.0/24 dev cni0
sysctl -qw net.ipv4.ip_forward=1
cat >/etc/cni/net.d/10-pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "hairpinMode": true,
 "ipam": {"type": "host-local", "subnet": "10.200.0.0/24", "gateway": "$node", "routes": [{"dst": "10.201.0.0/24"}]}}]}
END

cat >containerd.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:1"
  disable_apparmor = true
  disable_cgroup = true
  disable_hugetlb_controller = true
  restrict_oom_score_adj = true
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}
END
PATH=/usr/sbin:/usr/bin start containerd --config containerd.toml
start etcd --data-dir /run/etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379

certify ca /CN=rig -addext basicConstraints=critical,CA:TRUE
signed=(-CA pki/ca.crt -CAkey pki/ca.key -addext basicConstraints=CA:FALSE)
certify server /CN=server "${signed[@]}" -addext "subjectAltName=IP:$node,IP:10.201.0.1,DNS:node1,DNS:kubernetes.default.svc"
certify admin /O=system:masters/CN=admin "${signed[@]}"
cat >admin.conf <<END
{"apiVersion": "v1", "kind": "Config", "current-context": "box",
 "clusters": [{"name": "box", "cluster": {"server": "https://$node:6443", "certificate-authority": "$BOX/pki/ca.crt"}}],
 "users": [{"name": "admin", "user": {"client-certificate": "$BOX/pki/admin.crt", "client-key": "$BOX/pki/admin.key"}}],
 "contexts": [{"name": "box", "context": {"cluster": "box", "user": "admin"}}]}
END
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address "$node" --advertise-address "$node" \
    --service-cluster-ip-range 10.201.0.0/24 --authorization-mode RBAC --allow-privileged \
    --tls-cert-file pki/server.crt --tls-private-key-file pki/server.key --client-ca-file pki/ca.crt \
    --kubelet-client-certificate pki/admin.crt --kubelet-client-key pki/admin.key \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file pki/server.crt --service-account-signing-key-file pki/server.key
await ctr version
for image in "$RIG"/images/*.tar /opt/failover.tar; do
    ctr --namespace k8s.io images import "$image" >/dev/null
done
await curl -fs --cacert pki/ca.crt "https://$node:6443/readyz"

start kube-controller-manager --kubeconfig admin.conf --leader-elect=false --secure-port 0 --root-ca-file pki/ca.crt \
    --service-account-private-key-file pki/server.key --flex-volume-plugin-dir /run/flex
start kube-scheduler --kubeconfig admin.conf --leader-elect=false --secure-port 0
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true, KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: ${1:-300s}}
authentication: {x509: {clientCAFile: $BOX/pki/ca.crt}}
tlsCertFile: $BOX/pki/server.crt
tlsPrivateKeyFile: $BOX/pki/server.key
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: [$node]
clusterDomain: cluster.local
volumePluginDir: /run/flex
# The box has no cgroups, and the machine's disk and memory are not kubelet's to manage.
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: {memory.available: 1Mi}
failSwapOn: false
imageGCHighThresholdPercent: 100
localStorageCapacityIsolation: false
END
start kubelet --config kubelet.yaml --kubeconfig admin.conf --node-ip "$node"
cat >kube-proxy.yaml <<END
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: iptables
clientConnection: {kubeconfig: $BOX/admin.conf}
conntrack: {maxPerCore: 0, tcpCloseWaitTimeout: 0s, tcpEstablishedTimeout: 0s}
END
start kube-proxy --config kube-proxy.yaml
cat >Corefile <<END
cluster.local {
    bind $node
    kubernetes {
        kubeconfig $BOX/admin.conf box
        ttl 1
    }
}
END
start coredns -conf Corefile
await kubectl wait --for=condition=Ready node/node1 --timeout=1s
await kubectl get serviceaccount default
