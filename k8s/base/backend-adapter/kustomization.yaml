apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - service.yaml
components:
  - ../../parts/workload
  - ../../parts/nats-client
  - ../../parts/http-server
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/ports/-, value: { name: http, containerPort: 8081 } }
  - target: { kind: NetworkPolicy }
    # The scoring platform can be at any address and port.
    patch: |
      - { op: add, path: /spec/egress/-, value: { ports: [{ protocol: TCP }] } }
