apiVersion: v1
kind: Service
metadata:
  name: backend-adapter
  namespace: kimo-system
spec:
  selector: { app.kubernetes.io/name: backend-adapter }
  ports:
    - { name: http, port: 8081, targetPort: http }
