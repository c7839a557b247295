# More workers while jobs wait. It needs Prometheus, and an adapter that offers the queues' depth as an external metric.
# Every gateway reports the same depth, so have the adapter take `max by (queue)`, not the sum.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: { kind: HorizontalPodAutoscaler, name: embedder-worker }
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric: { name: pattern_examiner_queue_depth, selector: { matchLabels: { queue: embedder } } }
            target: { type: AverageValue, averageValue: "1" }
  - target: { kind: HorizontalPodAutoscaler, name: clusterer-worker }
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric: { name: pattern_examiner_queue_depth, selector: { matchLabels: { queue: clusterer } } }
            target: { type: AverageValue, averageValue: "1" }
