# shellcheck shell=bash
# shellcheck disable=SC2154  # steps.sh sets manifests
# The shipped CronJob runs a campaign that fails. Its run is fetched as the manual says, and written as an archive to
# descriptor 3.
etcd_in_kubernetes
cp etcd/Failover.xml cluster.xml
written Failover.xml cluster.xml '<action type="Partition" target="role:leader" duration="5s"/>'
sed -i '$i <property name="etcd.reads" value="serializable"/>' Failover.xml
volume default failover-results

kubectl create configmap failover --from-file Failover.xml --from-file cluster.xml
kubectl apply --filename "$manifests/results.yaml" --filename "$manifests/cronjob.yaml"
kubectl patch cronjob failover --patch '{"spec": {"schedule": "* * * * *"}}'
await 70 sh -c 'kubectl get jobs --output name | grep failover'
kubectl patch cronjob failover --patch '{"spec": {"suspend": true}}'
job=$(kubectl get jobs --output name)
kubectl wait --for condition=Failed --timeout 120s "$job"
exits 0 kubectl logs "$job"
said "this pod's own Kubernetes" '^FAIL: .*stale'
kubectl delete "$job"

kubectl apply --filename "$manifests/reader.yaml"
kubectl wait --for condition=Ready pod/failover-reader
kubectl cp failover-reader:/results/runs/latest/. run
tar --create run >&3
