# One campaign inside the cluster: kubectl create --filename job.yaml
# It needs role.yaml, results.yaml and a ConfigMap called failover that holds Failover.xml.
apiVersion: batch/v1
kind: Job
metadata:
  name: failover
spec:
  # A campaign that failed has given its verdict, and must not run again.
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: failover
      restartPolicy: Never
      # Time to heal after SIGTERM.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: failover
          image: localhost/failover:dev
          imagePullPolicy: IfNotPresent
          command: [failover, run, /campaign/Failover.xml, -D, output.dir=/results/runs, -D, heal.dir=/results/heal]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: campaign, mountPath: /campaign, readOnly: true}
            - {name: results, mountPath: /results}
      volumes:
        - {name: campaign, configMap: {name: failover}}
        - {name: results, persistentVolumeClaim: {claimName: failover-results}}
