apiVersion: v1
kind: ServiceAccount
metadata:
  name: check-controller
  namespace: kimo-system
