# One PostgreSQL and one Redis, without TLS, a standby or backups: enough for a trial.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - postgres.yaml
  - redis.yaml
