apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: SERVICE
  namespace: kimo-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: SERVICE }
