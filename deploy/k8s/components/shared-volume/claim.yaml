apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: artifacts
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 100Gi }
