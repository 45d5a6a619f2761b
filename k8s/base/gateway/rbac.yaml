apiVersion: v1
kind: ServiceAccount
metadata:
  name: gateway
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gateway
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates]
    verbs: [get, list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengesets]
    verbs: [list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances]
    verbs: [get, list, watch, create, patch, delete]
  # Admission ledgers.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch]
  # A platform's own flag. The gateway can read none back.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gateway
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: gateway }
subjects:
  - { kind: ServiceAccount, name: gateway, namespace: kimo-system }
