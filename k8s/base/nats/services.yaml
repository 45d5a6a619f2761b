apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: client, port: 4222 }
---
# Members must find each other before any is ready.
apiVersion: v1
kind: Service
metadata:
  name: nats-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: peer, port: 6222 }
