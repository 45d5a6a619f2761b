apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
  namespace: kimo-system
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: nats
          env:
            - { name: PEER, valueFrom: { secretKeyRef: { name: nats, key: PEER_PASSWORD } } }
            - { name: PEER_PASSWORD, value: "'$(PEER)'" }
            - name: PEERS
              value: >-
                ['nats://peer:$(PEER)@nats-0.nats-peers.kimo-system.svc:6222',
                'nats://peer:$(PEER)@nats-1.nats-peers.kimo-system.svc:6222',
                'nats://peer:$(PEER)@nats-2.nats-peers.kimo-system.svc:6222']
