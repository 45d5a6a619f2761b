apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats-peers
  # No member of a cluster is ready until most of them run.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: nats }
  template:
    metadata:
      labels: { app.kubernetes.io/name: nats, app.kubernetes.io/part-of: kimo }
    spec:
      automountServiceAccountToken: false
      priorityClassName: kimo-system
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nats
          image: nats:2.15-alpine
          imagePullPolicy: IfNotPresent
          command: [nats-server, --config, /etc/nats/nats.conf]
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: GATEWAY, valueFrom: { secretKeyRef: { name: gateway, key: KIMO_NATS_PASSWORD } } }
            - { name: ADAPTER, valueFrom: { secretKeyRef: { name: backend-adapter, key: KIMO_NATS_PASSWORD } } }
            - { name: INSTANCE, valueFrom: { secretKeyRef: { name: instance-controller, key: KIMO_NATS_PASSWORD } } }
            - { name: LIFECYCLE, valueFrom: { secretKeyRef: { name: lifecycle-controller, key: KIMO_NATS_PASSWORD } } }
            # NATS parses a variable as configuration, so without quotes a leading digit would make it a number.
            - { name: GATEWAY_PASSWORD, value: "'$(GATEWAY)'" }
            - { name: BACKEND_ADAPTER_PASSWORD, value: "'$(ADAPTER)'" }
            - { name: INSTANCE_CONTROLLER_PASSWORD, value: "'$(INSTANCE)'" }
            - { name: LIFECYCLE_CONTROLLER_PASSWORD, value: "'$(LIFECYCLE)'" }
            # An install without the router may lack its Secret. The user then gets a password that no service has.
            - { name: ROUTER, value: '$(GATEWAY)$(ADAPTER)' }
            - { name: ROUTER_PASSWORD, value: "'$(ROUTER)'" }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: peer, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          # The full check waits until this server's streams have caught up, so a rollout stops only one copy at a time.
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 450
          # While JetStream has no leader, the full check would take every server out of the Service, and stop requests.
          readinessProbe:
            httpGet: { path: '/healthz?js-server-only=true', port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: { port: monitor }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { cpu: '2', memory: 1Gi }
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/nats }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: nats } }
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: { app.kubernetes.io/name: nats }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
