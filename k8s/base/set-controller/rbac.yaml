apiVersion: v1
kind: ServiceAccount
metadata:
  name: set-controller
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: set-controller
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates, challengesets]
    verbs: [list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengesets/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: set-controller
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: set-controller }
subjects:
  - { kind: ServiceAccount, name: set-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: set-controller
  namespace: kimo-system
rules:
  # Replicas share the work through Leases.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: set-controller
  namespace: kimo-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: set-controller }
subjects:
  - { kind: ServiceAccount, name: set-controller, namespace: kimo-system }
