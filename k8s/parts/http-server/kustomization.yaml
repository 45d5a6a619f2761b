# For the services that have an API. Each gives its container a port named http.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment }
    # Ingress controllers go on sending to a pod for a moment after it is told to stop.
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/lifecycle, value: { preStop: { sleep: { seconds: 5 } } } }
  - target: { kind: NetworkPolicy }
    # Any pod but a challenge's. No ipBlock, because some network plugins match pods with it.
    patch: |
      - op: add
        path: /spec/ingress
        value:
          - ports: [{ port: http }]
            from:
              - namespaceSelector:
                  matchExpressions: [{ key: kubernetes.io/metadata.name, operator: NotIn, values: [kimo] }]
