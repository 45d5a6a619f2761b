apiVersion: v1
kind: ServiceAccount
metadata:
  name: check-controller
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: check-controller
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates]
    verbs: [get, list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates/status, challengeinstances/finalizers]
    verbs: [update]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances]
    verbs: [list, watch, create, delete]
  # Requests for a check.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  # The solver's pod, policies and files. Kubernetes deletes them with the check's instance.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, create]
  # It looks for the flag in the solver's output.
  - apiGroups: ['']
    resources: [secrets, pods/log]
    verbs: [get]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: check-controller
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: check-controller }
subjects:
  - { kind: ServiceAccount, name: check-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: check-controller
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
  name: check-controller
  namespace: kimo-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: check-controller }
subjects:
  - { kind: ServiceAccount, name: check-controller, namespace: kimo-system }
