apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: nats }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 4222 }]
      from: [{ podSelector: { matchLabels: { kimo.io/nats-client: 'true' } } }]
    - ports: [{ port: 6222 }]
      from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: nats } } }]
  egress:
    - ports: [{ port: 6222 }]
      to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: nats } } }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
