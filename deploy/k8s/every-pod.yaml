apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: main
          image: pattern-examiner
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          envFrom:
            - configMapRef: { name: settings }
          volumeMounts:
            - { name: home, mountPath: /home/examiner }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: home, emptyDir: { sizeLimit: 20Gi } }
        - { name: tmp, emptyDir: { sizeLimit: 5Gi } }
