# Artifacts in an S3 bucket. Set PATTERN_EXAMINER_ARTIFACTS_URL and AWS_ENDPOINT_URL in `settings`, and add the
# bucket's keys to `secrets`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - AWS_DEFAULT_REGION=us-east-1
      - AWS_EC2_METADATA_DISABLED=true

patches:
  - target: { labelSelector: app.kubernetes.io/name=pattern-examiner, kind: Deployment }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: every-deployment
      spec:
        template:
          spec:
            containers:
              - name: main
                env:
                  # Named here so that no pod falls back on Amazon's endpoint.
                  - name: AWS_ENDPOINT_URL
                    valueFrom: { configMapKeyRef: { name: settings, key: AWS_ENDPOINT_URL } }
                  - name: AWS_ACCESS_KEY_ID
                    valueFrom: { secretKeyRef: { name: secrets, key: AWS_ACCESS_KEY_ID } }
                  - name: AWS_SECRET_ACCESS_KEY
                    valueFrom: { secretKeyRef: { name: secrets, key: AWS_SECRET_ACCESS_KEY } }
