# Leaves NATS out. Add KIMO_NATS_URL to kimo-settings, and give your server the users of base/nats/users.conf.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { labelSelector: app.kubernetes.io/name=nats }
    patch: |
      { $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }
  - target: { kind: Deployment, labelSelector: kimo.io/nats-client=true }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: any }
      spec:
        template:
          spec:
            containers:
              - name: main
                env: [{ name: KIMO_NATS_URL, $patch: delete }]
