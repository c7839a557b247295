apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: { app.kubernetes.io/name: pattern-examiner }
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pattern-examiner, app.kubernetes.io/component: gateway }
    spec:
      containers:
        - name: main
          args: [serve, gateway]
          env:
            - name: PATTERN_EXAMINER_DATABASE_URL
              valueFrom: { secretKeyRef: { name: secrets, key: DATABASE_URL } }
            - name: PATTERN_EXAMINER_ADMIN_TOKEN
              valueFrom: { secretKeyRef: { name: secrets, key: ADMIN_TOKEN } }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: http, containerPort: 8610 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 4Gi }
---
# Headless: a gRPC channel connects to every replica, and spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: gateway }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
---
# The page and JSON.
apiVersion: v1
kind: Service
metadata:
  name: page
spec:
  selector: { app.kubernetes.io/component: gateway }
  ports:
    - { name: http, port: 8610, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: gateway }
