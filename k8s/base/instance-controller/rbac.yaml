apiVersion: v1
kind: ServiceAccount
metadata:
  name: instance-controller
  namespace: kimo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: instance-controller
  namespace: kimo
rules:
  - apiGroups: [kimo.kimo.io]
    resources: [challengetemplates, challengesets]
    verbs: [list, watch]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [kimo.kimo.io]
    resources: [challengeinstances/status, challengeinstances/finalizers]
    verbs: [update]
  - apiGroups: [kimo.kimo.io]
    resources: [networkfences]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, patch, delete]
  # It deletes a ReplicaSet itself when Kubernetes' garbage collector has stalled.
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, delete]
  - apiGroups: ['']
    resources: [services, secrets]
    verbs: [get, list, watch, create, delete]
  - apiGroups: ['']
    resources: [resourcequotas]
    verbs: [list, watch]
  # It annotates a claimed spare's pods for autoscalers, and deletes pods that are evicted, hung or without their flag.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, patch, delete]
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, tlsroutes]
    verbs: [get, list, watch, create, delete]
  # Admission ledgers, and the activity Leases of instances with an idleTimeout.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: instance-controller
  namespace: kimo
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: instance-controller }
subjects:
  - { kind: ServiceAccount, name: instance-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: instance-controller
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
  name: instance-controller
  namespace: kimo-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: instance-controller }
subjects:
  - { kind: ServiceAccount, name: instance-controller, namespace: kimo-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kimo-instance-controller
rules:
  # The public host, when KIMO_PUBLIC_HOST is not set.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kimo-instance-controller
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kimo-instance-controller }
subjects:
  - { kind: ServiceAccount, name: instance-controller, namespace: kimo-system }
