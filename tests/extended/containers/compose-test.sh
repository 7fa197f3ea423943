# shellcheck shell=bash
# A short campaign on an unmodified Compose project, and each refusal.
etcd_in_compose

written short.xml etcd/Failover.xml \
    '<action type="Partition" target="role:leader" id="a" until="elected:a" duration="20s"/>' \
    '<action type="KillProcess" target="role:leader" duration="1s"/>' \
    '<action type="DiskSlow" target="n3" duration="1s"/><action type="PauseProcess" target="n1" duration="1s"/>'
exits 0 failover run short.xml -D task.period=1s --out short
all_struck short
is_clean n1 n2 || fail "a fault was left on n1"
finds_stale_reads
loses_its_agent n2 n1

# Holding a kill for longer cannot help against a restart policy, so the advice is another.
docker update --restart always demo-n{1,2,3}-1 >/dev/null
written supervised.xml etcd/Failover.xml '<action type="KillProcess" target="role:leader" duration="6s"/>'
exits 0 failover run supervised.xml --out supervised
said 'lasted only'
! grep -q 'hold the fault for longer' said || fail "it advised a longer kill"
docker update --restart no demo-n{1,2,3}-1 >/dev/null

leader=$(docker exec demo-n1-1 etcdctl endpoint status --cluster | grep -oP 'n\d(?=:2379, ([^,]*, ){3}true)')
sed "s/n1,n2,n3/$(printf '%s\n' n{1,2,3} | grep -v "$leader" | paste -sd,)/" etcd/Failover.xml >followers.xml
exits 2 failover run followers.xml -D start.timeout=3s -D recovery.timeout=3s -D action.provider=EtcdActionProvider \
    -D safety.max.nodes=2
said 'follow a leader that the <cluster> does not list'

first=$(docker inspect --format '{{.Id}}' demo-n1-1)
refused 'would not make the same' env PRE_VOTE=false failover replay stale --yes -D docker.recreate=true
! grep -q 'removing project' said || fail "it announced a removal that it then refused"
refused 'after removing them with their data' failover replay stale -D docker.recreate=true
exits 0 failover replay stale --dry-run -D docker.recreate=true
said 'a run begins by removing this project'
exits 1 failover replay stale --yes -D docker.recreate=true --out afresh
[[ $(docker inspect --format '{{.Id}}' demo-n1-1) != "$first" ]] || fail "the project was not made afresh"
exits 0 failover replay afresh --dry-run
! grep -q 'removing' said || fail "a replay would remove the volumes unasked"

sed 's/service name="etcd"/service name="kv"/; s/ name="etcd" nodes/ name="kv" nodes/' etcd/Failover.xml >misnamed.xml
exits 2 failover doctor misnamed.xml
said 'a run would be refused.*<service name="etcd">'
refused 'no container of project dmeo' failover init --system etcd --project dmeo absent
sed 's/"demo"/"dmeo"/' etcd/Failover.xml >misspelt.xml
refused 'no container of project dmeo' failover run misspelt.xml
refused 'cannot be pulled.*agent.image' failover run short.xml -D agent.image=localhost/absent:1
[[ $(docker ps --all --format '{{.Names}}' && docker volume ls --quiet) != *failover* ]] || fail "an agent was left"
