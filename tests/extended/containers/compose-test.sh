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

first=$(docker inspect --format '{{.Id}}' demo-n1-1)
refused 'would not make the same' env PRE_VOTE=false failover replay stale --yes -D docker.recreate=true
exits 1 failover replay stale --yes -D docker.recreate=true
[[ $(docker inspect --format '{{.Id}}' demo-n1-1) != "$first" ]] || fail "the project was not made afresh"

sed 's/"demo"/"dmeo"/' etcd/Failover.xml >misspelt.xml
refused 'no container of project dmeo' failover run misspelt.xml
refused 'cannot be pulled.*agent.image' failover run short.xml -D agent.image=localhost/absent:1
[[ $(docker ps --all --format '{{.Names}}' && docker volume ls --quiet) != *failover* ]] || fail "an agent was left"
