apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kimo-system
resources:
  - stateful-set.yaml
  - services.yaml
  - disruption-budget.yaml
  - network-policy.yaml
labels:
  - pairs: { app.kubernetes.io/name: nats, app.kubernetes.io/part-of: kimo }
configMapGenerator:
  - name: nats
    files: [nats.conf, users.conf, cluster.conf]
