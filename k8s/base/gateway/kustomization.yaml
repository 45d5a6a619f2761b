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
      - { op: add, path: /spec/template/spec/containers/0/ports/-, value: { name: http, containerPort: 8080 } }
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 100m }
