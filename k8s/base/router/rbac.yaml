apiVersion: v1
kind: ServiceAccount
metadata:
  name: router
  namespace: kimo-system
