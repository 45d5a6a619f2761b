apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - edit-policy.yaml
components:
  - ../../parts/workload
  - ../../parts/nats-client
