# The usual ports of vLLM, llama.cpp and Ollama. HTTPS to a private address is open already, by the policy `stores`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: judge
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: embedder-worker }
  policyTypes: [Egress]
  egress:
    # Give this label to the namespace of the model's server. For one outside the cluster, patch in its ipBlock.
    - to:
        - namespaceSelector:
            matchLabels: { pattern-examiner/judge: "true" }
      ports: [{ port: 8000 }, { port: 8080 }, { port: 11434 }]
