apiVersion: v1
kind: ServiceAccount
metadata:
  name: router
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: router
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances]
    verbs: [get, list, watch]
  # A pod's spec names the Secret of its flag, and never holds the flag.
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch]
  # Renews the activity Lease of an instance with an idleTimeout.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: router
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: router }
subjects:
  - { kind: ServiceAccount, name: router, namespace: kimo-system }
