apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels:
    app.kubernetes.io/name: pattern-examiner
    app.kubernetes.io/component: migrate
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pattern-examiner
        app.kubernetes.io/component: migrate
    spec:
      restartPolicy: Never
      containers:
        - name: main
          args: [migrate]
          env:
            - name: PATTERN_EXAMINER_DATABASE_URL
              valueFrom: { secretKeyRef: { name: secrets, key: DATABASE_URL } }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { cpu: "1", memory: 1Gi }
