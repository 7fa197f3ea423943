# Three members with no restart policy and no volume.
name: demo
x-member: &member
  image: localhost/etcd:1
  pull_policy: never
  stop_grace_period: 2s
  environment: {ETCD_PRE_VOTE: "${PRE_VOTE:-true}"}
  command:
    - sh
    - -c
    - >-
      exec etcd --name $$HOSTNAME --data-dir /data
      --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://$$HOSTNAME:2379
      --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://$$HOSTNAME:2380
      --initial-cluster n1=http://n1:2380,n2=http://n2:2380,n3=http://n3:2380
services:
  n1: {<<: *member, hostname: n1}
  n2: {<<: *member, hostname: n2}
  n3: {<<: *member, hostname: n3}
