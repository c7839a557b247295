apiVersion: apps/v1
kind: Deployment
metadata:
  name: clusterer
  labels: { app.kubernetes.io/name: pattern-examiner }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: clusterer }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pattern-examiner, app.kubernetes.io/component: clusterer }
    spec:
      containers:
        - name: main
          args: [serve, clusterer]
          ports:
            - { name: grpc, containerPort: 50053 }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "1", memory: 2Gi }
---
# Headless: a gRPC channel connects to every replica, and spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: clusterer
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: clusterer }
  ports:
    - { name: grpc, port: 50053, targetPort: grpc }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: clusterer
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: clusterer }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: clusterer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: clusterer }
