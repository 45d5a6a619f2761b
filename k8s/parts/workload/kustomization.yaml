# What every service has. Each SERVICE below becomes the name of the ServiceAccount in the including base.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - deployment.yaml
  - disruption-budget.yaml
  - network-policy.yaml
labels:
  - pairs: { app.kubernetes.io/name: SERVICE, app.kubernetes.io/part-of: kimo }
replacements:
  - source: { kind: ServiceAccount, fieldPath: metadata.name }
    targets:
      - select: { kind: Deployment }
        fieldPaths:
          - spec.selector.matchLabels.[app.kubernetes.io/name]
          - spec.template.metadata.labels.[app.kubernetes.io/name]
          - spec.template.spec.serviceAccountName
          - spec.template.spec.containers.0.envFrom.1.secretRef.name
      - select: { kind: Deployment }
        fieldPaths: [spec.template.spec.containers.0.image]
        options: { delimiter: /, index: 1 }
      - select: { kind: PodDisruptionBudget }
        fieldPaths: ['spec.selector.matchLabels.[app.kubernetes.io/name]']
      - select: { kind: NetworkPolicy }
        fieldPaths: ['spec.podSelector.matchLabels.[app.kubernetes.io/name]']
      - select: { labelSelector: app.kubernetes.io/part-of=kimo }
        fieldPaths: ['metadata.labels.[app.kubernetes.io/name]']
      - select: { name: SERVICE }
        fieldPaths: [metadata.name]
