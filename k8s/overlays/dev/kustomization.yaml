# One replica of everything, from images that you have loaded into the nodes as kimo.local/<service>.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
configMapGenerator:
  - name: kimo-settings
    namespace: kimo-system
    behavior: merge
    literals:
      - KIMO_LOG_LEVEL=debug
