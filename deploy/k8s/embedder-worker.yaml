apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder-worker
  labels: { app.kubernetes.io/name: pattern-examiner }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: embedder-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pattern-examiner, app.kubernetes.io/component: embedder-worker }
    spec:
      containers:
        - name: main
          args: [worker, embedder]
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { cpu: "2", memory: 8Gi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: embedder-worker }
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
  behavior:
    # A worker that is stopped hands its job back, and the job starts again.
    scaleDown: { stabilizationWindowSeconds: 1800 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embedder-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: embedder-worker }
