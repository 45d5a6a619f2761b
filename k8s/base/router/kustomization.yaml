apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - lease-policy.yaml
  - service.yaml
components:
  - ../../parts/workload
  - ../../parts/nats-client
patches:
  - target: { kind: Deployment }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: router }
      spec:
        template:
          spec:
            # The preStop sleep, the drain, and the 20 s that every service has to stop.
            terminationGracePeriodSeconds: 340
            containers:
              - name: main
                ports:
                  - { name: http, containerPort: 8080 }
                  - { name: https, containerPort: 8443 }
                  - { name: tcp, containerPort: 1337 }
                env:
                  - { name: KIMO_ROUTER_DRAIN_TIMEOUT, value: 5m }
                  - { name: KIMO_ROUTER_TLS_CERT, value: /tls/tls.crt }
                  - { name: KIMO_ROUTER_TLS_KEY, value: /tls/tls.key }
                volumeMounts:
                  - { name: tls, mountPath: /tls, readOnly: true }
                resources:
                  requests: { cpu: 250m, memory: 256Mi }
                  limits: { memory: 1Gi }
                # A load balancer goes on sending to a pod until its health check has failed.
                lifecycle:
                  preStop: { sleep: { seconds: 15 } }
            volumes:
              - name: tls
                secret: { secretName: router-tls, optional: true }
  - target: { kind: NetworkPolicy }
    # Players come from anywhere. Each instance's fence says which of its ports the router may reach.
    patch: |
      - op: add
        path: /spec/ingress
        value:
          - ports: [{ port: http }, { port: https }, { port: tcp }]
      - op: add
        path: /spec/egress/-
        value:
          to:
            - namespaceSelector:
                matchLabels: { kubernetes.io/metadata.name: kimo }
              podSelector:
                matchExpressions: [{ key: kimo.io/instance-uid, operator: Exists }]
