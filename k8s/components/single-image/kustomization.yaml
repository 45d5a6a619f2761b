# Runs every service from the one image kimo.local/kimo. List this component after router, which adds a service.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/part-of=kimo }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: any }
      spec:
        template:
          spec:
            containers:
              - name: main
                image: kimo.local/kimo
                args: [$(SERVICE)]
                env:
                  - name: SERVICE
                    valueFrom: { fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/name']" } }
