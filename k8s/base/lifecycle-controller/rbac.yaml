apiVersion: v1
kind: ServiceAccount
metadata:
  name: lifecycle-controller
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lifecycle-controller
  namespace: kimo
rules:
  # It pauses a template or moves a round's end when an admin asks. edit-policy.yaml keeps it to those two fields.
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates, challengesets]
    verbs: [get, list, watch, patch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances]
    verbs: [list, watch, delete]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lifecycle-controller
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: lifecycle-controller }
subjects:
  - { kind: ServiceAccount, name: lifecycle-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lifecycle-controller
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
  name: lifecycle-controller
  namespace: kimo-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: lifecycle-controller }
subjects:
  - { kind: ServiceAccount, name: lifecycle-controller, namespace: kimo-system }
