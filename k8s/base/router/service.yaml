apiVersion: v1
kind: Service
metadata:
  name: router
  namespace: kimo-system
spec:
  type: LoadBalancer
  # Keeps each client's address, for the connection log.
  externalTrafficPolicy: Local
  selector: { app.kubernetes.io/name: router }
  # These are KIMO_HTTP_PORT, KIMO_HTTPS_PORT and KIMO_TCP_PORT.
  ports:
    - { name: http, port: 80, targetPort: http }
    - { name: https, port: 443, targetPort: https }
    - { name: tcp, port: 1337, targetPort: tcp }
