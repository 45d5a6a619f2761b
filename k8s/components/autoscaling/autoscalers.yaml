# A replica is one Node.js thread, so half a core is half of what it can do.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
  namespace: kimo-system
  labels: { app.kubernetes.io/name: gateway, app.kubernetes.io/part-of: kimo }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: 500m } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: backend-adapter
  namespace: kimo-system
  labels: { app.kubernetes.io/name: backend-adapter, app.kubernetes.io/part-of: kimo }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: backend-adapter }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: 500m } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: instance-controller
  namespace: kimo-system
  labels: { app.kubernetes.io/name: instance-controller, app.kubernetes.io/part-of: kimo }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: instance-controller }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: 500m } }
