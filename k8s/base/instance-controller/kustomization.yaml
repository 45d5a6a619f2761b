apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
components:
  - ../../parts/workload
  - ../../parts/nats-client
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 100m }
  - target: { kind: NetworkPolicy }
    # It tries each instance's public address. Policy may see that as a node, a load balancer or the pod behind it.
    patch: |
      - { op: add, path: /spec/egress/-, value: { ports: [{ protocol: TCP }] } }
