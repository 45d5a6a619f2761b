# For the services that use NATS.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /metadata/labels/kimo.io~1nats-client, value: 'true' }
      - { op: add, path: /spec/template/metadata/labels/kimo.io~1nats-client, value: 'true' }
      - op: add
        path: /spec/template/spec/containers/0/env
        value: [{ name: KIMO_NATS_URL, value: 'nats://nats.kimo-system.svc:4222' }]
      # The pod waits for its password, rather than start without one.
      - { op: remove, path: /spec/template/spec/containers/0/envFrom/1/secretRef/optional }
  - target: { kind: NetworkPolicy }
    patch: |
      - { op: add, path: /spec/egress/-, value: { ports: [{ port: 4222 }] } }
