apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: kimo
  namespace: kimo-system
spec:
  selector:
    matchLabels: { app.kubernetes.io/part-of: kimo }
  # So that `job` is the service's name.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - { port: ops, interval: 15s }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scraping
  namespace: kimo-system
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: kimo }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: ops }]
      from:
        - namespaceSelector:
            matchExpressions: [{ key: kubernetes.io/metadata.name, operator: NotIn, values: [kimo] }]
