# shellcheck shell=bash
# shellcheck disable=SC2154  # steps.sh sets manifests
# A short campaign on an unmodified StatefulSet with the shipped Role alone, and each refusal.
etcd_in_kubernetes 2s

written short.xml etcd/Failover.xml \
    '<action type="Partition" target="role:leader" id="a" until="elected:a" duration="20s"/>' \
    '<action type="KillProcess" target="role:leader" duration="1s"/>' \
    '<action type="DeletePod" target="etcd-2"/>' \
    '<action type="DiskSlow" target="etcd-2" duration="1s"/><action type="PauseProcess" target="etcd-0" duration="1s"/>'
exits 0 limited default failover run short.xml -D task.period=1s --out short
said 'context box .*namespace default'
all_struck short
is_clean etcd-0 etcd-1 || fail "a fault was left on etcd-0"
finds_stale_reads limited default
loses_its_agent etcd-1 etcd-0

# A cut holds through a Service's address, in both directions.
for pod in etcd-0 etcd-1; do
    kubectl expose pod "$pod" --name "only-$pod" --port 2380 >/dev/null
done
calls() {
    nsenter --target "$(server_of "$1")" --net curl --silent --max-time 0.5 --output /dev/null \
        "http://$(kubectl get service "only-$2" --output 'jsonpath={.spec.clusterIP}'):2380/version"
}
await 20 calls etcd-0 etcd-1
await 20 calls etcd-1 etcd-0
written through.xml etcd/Failover.xml '<action type="Partition" target="etcd-0" duration="4s"/>'
begin through through.xml
if calls etcd-0 etcd-1 || calls etcd-1 etcd-0; then
    fail "the cut leaks through a ClusterIP"
fi
ends_with 0 through

# A server that exits of a disk fault takes the fault with it, and the run says so.
# The pod is a new one, since kubelet's back-off after earlier kills could outlast the fault.
kubectl delete pod etcd-2 --grace-period=1 >/dev/null
await 60 kubectl wait --for condition=Ready pod/etcd-2 --timeout 1s
written exits.xml etcd/Failover.xml '<action type="DiskError" target="etcd-2" duration="8s"/>'
exits 0 failover run exits.xml --out exits
said 'DiskError on etcd-2 lasted only'

# A pod that its owner replaces between two tasks has not crashed.
written rollout.xml etcd/Failover.xml '<action type="KillProcess" target="etcd-1" duration="1s"/>' \
    '<action type="PauseProcess" target="etcd-0" duration="1s"/>'
begin rollout rollout.xml -D task.period=8s
await 60 grep -q '"task_finished"' rollout/events.jsonl
kubectl delete pod etcd-1 --grace-period=1 >/dev/null
ends_with 0 rollout
said 'etcd-1 is a new pod now'

# A fault on a sidecar would pass for one on the server.
for space in sidecars scripts; do
    kubectl create namespace "$space" >/dev/null
    await 20 kubectl get serviceaccount default --namespace "$space"
done
kubectl apply --filename /opt/tests/sidecars.yaml >/dev/null
for space in sidecars scripts; do
    exits 0 failover init --system redis --namespace "$space" "redis-$space"
    exits 0 cat "redis-$space/Failover.xml"
    said 'container="a" name="redis"' 'container="b" name="sentinel"'
done
sed 's/container="a"/container="c"/; s/container="b"/container="a"/; s/container="c"/container="b"/' \
    redis-sidecars/Failover.xml >swapped.xml
refused 'but container a declares its port 6379' failover run swapped.xml
kubectl wait --namespace sidecars --for condition=Ready pod/kv >/dev/null
exits 0 failover init --system etcd --namespace sidecars kv
exits 0 failover doctor kv/Failover.xml
sed 's/container="server"/container="backup"/' kv/Failover.xml >backup.xml
exits 2 failover doctor backup.xml
said 'declared by container server, but faults hit backup'
exits 0 failover heal kv/Failover.xml --remove-agent
agents_have_ended() {
    kubectl get pod kv --namespace sidecars --output json |
        jq --exit-status '.status.ephemeralContainerStatuses | length == 3 and all(.state.terminated)'
}
await 30 agents_have_ended
kubectl delete pods --all --namespace sidecars --grace-period=1 --wait=false >/dev/null

sed 's/app=etcd/app=ectd/' etcd/Failover.xml >misspelt.xml
refused 'matches no pod.*app=etcd' failover run misspelt.xml

kubectl create role viewer --verb=get,list,watch --resource=pods >/dev/null
kubectl create rolebinding viewer --role=viewer --serviceaccount=kube-public:failover >/dev/null
account kube-public
refused 'may not .*pods/exec.*role.yaml' limited kube-public failover run short.xml

refused 'cannot get the agent.s image.*agent.image' failover run short.xml -D agent.image=localhost/absent:1

# Under Pod Security a new pod gets an agent without capabilities, and the shipped Job can still evict it.
kubectl delete pods --selector app=etcd --grace-period=1 >/dev/null
kubectl rollout status statefulset/etcd --timeout=120s >/dev/null
kubectl label namespace default pod-security.kubernetes.io/enforce=baseline >/dev/null
refused 'PodSecurity.*enforce=privileged' limited default failover run short.xml
written Failover.xml cluster.xml '<action type="EvictPod" target="role:leader"/>'
kubectl create configmap failover --from-file Failover.xml --from-file cluster.xml=etcd/Failover.xml
volume default failover-results
kubectl apply --filename "$manifests/results.yaml" --filename "$manifests/job.yaml"
exits 0 kubectl wait --for 'jsonpath={.status.ready}=1' job/failover
exits 0 kubectl logs --follow job/failover
said 'evicting pod' '^PASS'
