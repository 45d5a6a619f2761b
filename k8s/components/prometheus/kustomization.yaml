# Scraping and alerts for the Prometheus Operator, and a dashboard for Grafana's sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - scraping.yaml
  - alerts.yaml
configMapGenerator:
  - name: kimo-dashboard
    namespace: kimo-system
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: '1' }
