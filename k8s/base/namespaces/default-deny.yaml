apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: kimo-system
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# The fence controller keeps a policy of its own for challenge pods. This one also covers pods that KIMO did not make.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: kimo
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
