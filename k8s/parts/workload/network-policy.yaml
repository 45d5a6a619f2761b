apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: SERVICE
  namespace: kimo-system
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: SERVICE }
  policyTypes: [Ingress, Egress]
  egress:
    # The API server. Its address differs from cluster to cluster, and it is seldom a pod.
    - ports: [{ port: 443 }, { port: 6443 }, { port: 8443 }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
