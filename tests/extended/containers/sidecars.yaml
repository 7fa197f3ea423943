# Pods whose containers all run from one image, so that only their ports and commands tell the server.
apiVersion: v1
kind: Pod
metadata: {name: kv, namespace: sidecars, labels: {app: kv}}
spec:
  containers:
    - {name: backup, image: "localhost/etcd:1", command: [sleep, "999"]}
    - name: server
      image: localhost/etcd:1
      command: [etcd, --data-dir=/tmp/etcd, "--listen-client-urls=http://0.0.0.0:2379", "--advertise-client-urls=http://kv:2379"]
      ports: [{containerPort: 2379}]
---
# This pod and the next never start, since their image is absent. Here the ports tell Redis from Sentinel.
apiVersion: v1
kind: Pod
metadata: {name: declared, namespace: sidecars, labels: {app: cache}}
spec:
  containers:
    - name: a
      image: localhost/redis:1
      command: [sh, -c, "exec /start sentinel"]
      ports: [{containerPort: 6379}]
    - name: b
      image: localhost/redis:1
      command: [/start]
      ports: [{containerPort: 26379}]
---
# Here only the commands do.
apiVersion: v1
kind: Pod
metadata: {name: scripted, namespace: scripts, labels: {app: cache}}
spec:
  containers:
    - name: a
      image: localhost/redis:1
      command: [sh, -c, "master=$(redis-cli -h redis-sentinel sentinel masters)\nexec redis-server\n"]
      env: [{name: SENTINELS, value: redis-sentinel}]
    - name: b
      image: localhost/redis:1
      command: [sh, -c, "redis-cli ping\nexec redis-server /s.conf --sentinel\n"]
      ports: [{containerPort: 6379}, {containerPort: 26379}]
