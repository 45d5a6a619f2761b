# KIMO where the embedded cluster cannot run: `docker compose up`. See docs/organisers/install.md.
# Settings of your own go in kimo.env, one NAME=value a line.
name: kimo

# The later file wins. The defaults are not under `environment`, because that would override kimo.env.
x-settings: &settings
  - { path: tools/compose/defaults.env } # Turns KIMO_WAIT_FOR_FENCE on, among others.
  - { path: kimo.env, required: false }

x-service: &service
  restart: unless-stopped
  read_only: true
  env_file: *settings
  volumes: ['state:/state:ro']
  depends_on:
    bootstrap: { condition: service_completed_successfully }

services:
  k3s:
    image: rancher/k3s:v1.34.3-k3s1
    hostname: k3s
    command:
      - server
      - --tls-san=k3s
      - --disable=traefik,servicelb,metrics-server,local-storage
      - --service-node-port-range=30000-30049
      - --write-kubeconfig=/k3s/kubeconfig
      # Under a rootless engine these two may not change the host's kernel settings.
      - --kubelet-arg=feature-gates=KubeletInUserNamespace=true
      - --kube-proxy-arg=conntrack-max-per-core=0
    privileged: true
    restart: unless-stopped
    tmpfs: [/run, /var/run]
    volumes: ['k3s-data:/var/lib/rancher/k3s', 'k3s-identity:/etc/rancher/node', 'k3s-config:/k3s']
    # The NodePorts, and then the router's three ports.
    ports: ['127.0.0.1:30000-30052:30000-30052']

  # Installs the CRDs, Roles and examples, makes the credentials, and prints how to use them.
  bootstrap:
    build: { context: ., target: bootstrap }
    command: [/k3s/kubeconfig, 'https://k3s:6443', /state, 'http://127.0.0.1:8080']
    env_file: *settings
    volumes: ['k3s-config:/k3s:ro', 'state:/state']
    depends_on: [k3s]

  nats:
    image: nats:2.15-alpine
    command: [nats-server, --config, /state/nats.conf, --jetstream, --store_dir, /data]
    restart: unless-stopped
    volumes: ['state:/state:ro', 'nats-data:/data']
    depends_on:
      bootstrap: { condition: service_completed_successfully }

  gateway:
    <<: *service
    build: { context: ., args: { SERVICE: gateway } }
    command: [--env-file=/state/gateway.env, /app/dist/service/main.mjs]
    ports: ['127.0.0.1:8080:8080']

  backend-adapter:
    <<: *service
    build: { context: ., args: { SERVICE: backend-adapter } }
    command: [--env-file=/state/backend-adapter.env, /app/dist/service/main.mjs]
    ports: ['127.0.0.1:8081:8081']

  template-controller:
    <<: *service
    build: { context: ., args: { SERVICE: template-controller } }
    command: [--env-file=/state/template-controller.env, /app/dist/service/main.mjs]

  instance-controller:
    <<: *service
    build: { context: ., args: { SERVICE: instance-controller } }
    command: [--env-file=/state/instance-controller.env, /app/dist/service/main.mjs]

  lifecycle-controller:
    <<: *service
    build: { context: ., args: { SERVICE: lifecycle-controller } }
    command: [--env-file=/state/lifecycle-controller.env, /app/dist/service/main.mjs]

  set-controller:
    <<: *service
    build: { context: ., args: { SERVICE: set-controller } }
    command: [--env-file=/state/set-controller.env, /app/dist/service/main.mjs]

  fence-controller:
    <<: *service
    build: { context: ., args: { SERVICE: fence-controller } }
    command: [--env-file=/state/fence-controller.env, /app/dist/service/main.mjs]

  check-controller:
    <<: *service
    build: { context: ., args: { SERVICE: check-controller } }
    command: [--env-file=/state/check-controller.env, /app/dist/service/main.mjs]

  # Off by default: see tools/compose/router.env. It shares the node's network, where it can reach pods.
  router:
    <<: *service
    profiles: [router]
    build: { context: ., args: { SERVICE: router } }
    command: [--env-file=/state/router.env, /app/dist/service/main.mjs]
    network_mode: service:k3s
    environment: { KIMO_ROUTER_HTTP_PORT: 30050, KIMO_ROUTER_HTTPS_PORT: 30051, KIMO_ROUTER_TCP_PORT: 30052 }

volumes:
  k3s-data:
  k3s-identity:
  k3s-config:
  nats-data:
  state:
