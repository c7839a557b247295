apiVersion: apps/v1
kind: Deployment
metadata:
  name: estimator
  labels: { app.kubernetes.io/name: pattern-examiner }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: estimator }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pattern-examiner, app.kubernetes.io/component: estimator }
    spec:
      containers:
        - name: main
          args: [serve, estimator]
          ports:
            - { name: grpc, containerPort: 50054 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "1", memory: 4Gi }
---
# Headless: a gRPC channel connects to every replica, and spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: estimator
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: estimator }
  ports:
    - { name: grpc, port: 50054, targetPort: grpc }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: estimator
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: estimator }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: estimator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: estimator }
