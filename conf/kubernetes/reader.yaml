# A pod from which `kubectl cp` can fetch the runs. It ends after ten minutes, and so frees the volume.
apiVersion: v1
kind: Pod
metadata:
  name: failover-reader
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65534
    fsGroup: 65534
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: reader
      image: localhost/failover:dev
      imagePullPolicy: IfNotPresent
      command: [sleep, "600"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: results, mountPath: /results, readOnly: true}
  volumes:
    - {name: results, persistentVolumeClaim: {claimName: failover-results}}
