# What `npm start` applies. Their image is BusyBox, which the embedded node holds as kimo.local/demo:dev.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kimo
resources:
  - demo-web.yaml
  - demo-tcp.yaml
  - demo-database.yaml
  - demo-round.yaml
