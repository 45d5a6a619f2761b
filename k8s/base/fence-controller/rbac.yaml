apiVersion: v1
kind: ServiceAccount
metadata:
  name: fence-controller
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fence-controller
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [networkfences]
    verbs: [get, list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [networkfences/status, networkfences/finalizers]
    verbs: [update]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fence-controller
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: fence-controller }
subjects:
  - { kind: ServiceAccount, name: fence-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fence-controller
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
  name: fence-controller
  namespace: kimo-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: fence-controller }
subjects:
  - { kind: ServiceAccount, name: fence-controller, namespace: kimo-system }
