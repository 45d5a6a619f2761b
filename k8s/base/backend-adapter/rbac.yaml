apiVersion: v1
kind: ServiceAccount
metadata:
  name: backend-adapter
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backend-adapter
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates, challengeinstances]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
  # The Chall-Manager protocol's bindings. Kubernetes cannot limit `create` to a name.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [kimo-chall-manager]
    verbs: [get, patch]
  # The offsets of event ids, and the progress of `kimo restore`.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [kimo-event-ids]
    verbs: [get, patch]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [kimo-restore]
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backend-adapter
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: backend-adapter }
subjects:
  - { kind: ServiceAccount, name: backend-adapter, namespace: kimo-system }
