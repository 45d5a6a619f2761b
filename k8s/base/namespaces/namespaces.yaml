apiVersion: v1
kind: Namespace
metadata:
  name: kimo-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Templates, instances and their pods.
apiVersion: v1
kind: Namespace
metadata:
  name: kimo
  labels:
    pod-security.kubernetes.io/enforce: restricted
