# A language model as the judge. Set PATTERN_EXAMINER_JUDGE_URL and PATTERN_EXAMINER_JUDGE_MODEL in `settings`, and put
# any PATTERN_EXAMINER_JUDGE_KEY in the Secret `judge`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - network-policy.yaml

patches:
  - target: { kind: Deployment, name: embedder-worker }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: judge, optional: true } }
