# Scales the three services whose load follows the players'. Needs metrics-server.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - autoscalers.yaml
patches:
  # Or every apply would undo the autoscaler's choice.
  - target: { kind: Deployment, name: gateway|backend-adapter|instance-controller }
    patch: |
      { apiVersion: apps/v1, kind: Deployment, metadata: { name: any }, spec: { replicas: null } }
