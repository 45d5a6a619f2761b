# Puts KIMO's router in front of instances. Add KIMO_DOMAIN to kimo-settings, and point *.<domain> at the Service router.
# List this component before external-nats, which changes only the services that are there already.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../../base/router
configMapGenerator:
  - name: kimo-settings
    namespace: kimo-system
    behavior: merge
    literals:
      - KIMO_EXPOSURE=router
patches:
  - target: { kind: Deployment, name: router }
    # Every player's connection passes through it, so one node's loss must not take all replicas.
    patch: |
      - { op: add, path: /spec/replicas, value: 2 }
      - op: add
        path: /spec/template/spec/topologySpreadConstraints
        value:
          - topologyKey: kubernetes.io/hostname
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: { matchLabels: { app.kubernetes.io/name: router } }
            matchLabelKeys: [pod-template-hash]
  - target: { kind: StatefulSet, name: nats }
    patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: nats }
      spec:
        template:
          spec:
            containers:
              - name: nats
                env:
                  - { name: ROUTER, value: null, valueFrom: { secretKeyRef: { name: router, key: KIMO_NATS_PASSWORD } } }
