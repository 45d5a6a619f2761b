# Publishes the gateway. Patch in your host name, and put its certificate in the Secret gateway-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ingress.yaml
