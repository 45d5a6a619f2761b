apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: kimo-system
spec:
  selector: { app.kubernetes.io/name: gateway }
  ports:
    - { name: http, port: 8080, targetPort: http }
