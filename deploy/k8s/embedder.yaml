apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
  labels: { app.kubernetes.io/name: pattern-examiner }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: embedder }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pattern-examiner, app.kubernetes.io/component: embedder }
    spec:
      containers:
        - name: main
          args: [serve, embedder]
          ports:
            - { name: grpc, containerPort: 50052 }
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { cpu: "1", memory: 4Gi }
---
# Headless: a gRPC channel connects to every replica, and spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: embedder
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: embedder }
  ports:
    - { name: grpc, port: 50052, targetPort: grpc }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: embedder }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embedder
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: embedder }
