# All that a campaign needs in one namespace: kubectl apply --namespace NAME --filename role.yaml
# It amounts to root in that namespace's pods. To run from outside, add your own user to the subjects.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: failover
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: failover
rules:
  # Finding and following the pods, and DeletePod.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
  # Adding the agent, and talking to it.
  - {apiGroups: [""], resources: [pods/ephemeralcontainers], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  # EvictPod.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  # The report's logs.
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # The addresses that a Partition must also cut, and why kubelet restarted a container.
  - {apiGroups: [""], resources: [services, events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: failover
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: failover}
subjects:
  - {kind: ServiceAccount, name: failover}
