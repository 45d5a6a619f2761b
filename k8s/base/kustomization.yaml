# All of KIMO, with one replica of each part. Install an overlay rather than this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds
  - namespaces
  - nats
  - gateway
  - backend-adapter
  - template-controller
  - instance-controller
  - lifecycle-controller
  - set-controller
  - fence-controller
  - check-controller
configMapGenerator:
  # Every service reads this. Its name has no hash, so that a service deployed alone finds it too.
  - name: kimo-settings
    namespace: kimo-system
    options:
      disableNameSuffixHash: true
