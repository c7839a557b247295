# The page and gRPC from outside the cluster, with the certificate in the Secret `ingress-tls`. Patch in your hosts.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - ingress.yaml
