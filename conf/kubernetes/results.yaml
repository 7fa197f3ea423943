# Keeps the runs of job.yaml and cronjob.yaml after their pods have gone.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: failover-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
