# Generated from libs/crd by `npm run crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: challengetemplates.kimo.kimo.io
spec:
  group: kimo.kimo.io
  scope: Namespaced
  names:
    kind: ChallengeTemplate
    listKind: ChallengeTemplateList
    plural: challengetemplates
    singular: challengetemplate
    shortNames:
      - ctpl
    categories:
      - kimo
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Category
          type: string
          jsonPath: .spec.category
        - name: Ready
          type: boolean
          jsonPath: .status.ready
        - name: Instances
          type: integer
          jsonPath: .status.instanceCount
        - name: Spares
          type: integer
          jsonPath: .status.readySpares
        - name: Message
          type: string
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A challenge that players can start copies of.
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: The version of this schema.
            kind:
              type: string
              description: The kind of this resource.
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              description: What is wanted.
              type: object
              required:
                - container
              properties:
                displayName:
                  type: string
                  maxLength: 256
                  description: "The name shown to players. Default: the name of the template."
                description:
                  type: string
                  maxLength: 16384
                  description: Markdown shown to players.
                category:
                  type: string
                  maxLength: 128
                  description: Shown to players, such as web or pwn.
                difficulty:
                  type: string
                  maxLength: 128
                  description: Shown to players, such as easy or hard.
                points:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: Shown to players.
                flagSecretRef:
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: The name of a Secret in the same namespace.
                    key:
                      type: string
                      maxLength: 253
                      pattern: ^[-._a-zA-Z0-9]+$
                      description: "The key that holds the flag. Default: flag."
                  description: The Secret that holds the flag. The template is not ready until it exists.
                flagMode:
                  type: string
                  enum:
                    - static
                    - perInstance
                  description: "perInstance adds a random part inside the flag's braces. Default: static."
                instanceMode:
                  type: string
                  enum:
                    - shared
                    - perTeam
                    - perPlayer
                  description: "Who gets a copy: everyone the same one, each team, or each player. Default: perTeam."
                shared:
                  type: object
                  properties:
                    alwaysOn:
                      type: boolean
                      description: Keeps the shared instance running, with no expiry, for as long as the template is open.
                    replicas:
                      type: integer
                      minimum: 1
                      maximum: 100
                      description: "How many pods run the main container. Default: 1."
                  description: Settings of shared mode.
                ttl:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: "How long an instance lives once it is Running, and what an extension gives. Default: 30m."
                maxLifetime:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: "The longest life that players' extensions can give. Default: four times the ttl."
                startTimeout:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: "How long an instance may be Creating before it fails. Default: 5m."
                queueTimeout:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: "How long an instance may be Pending before it fails. Default: 1h."
                maxInstances:
                  type: integer
                  minimum: 0
                  maximum: 10000
                  description: "The most instances, spares included, that hold a workload at once. Others queue. Absent or 0: no cap."
                paused:
                  type: boolean
                  description: Refuses new starts. Live instances stay.
                pow:
                  type: object
                  properties:
                    enabled:
                      type: boolean
                      description: Whether a start needs proof of work.
                    difficulty:
                      type: integer
                      minimum: 1
                      maximum: 32
                      description: "How many leading zero bits the hash must have. Each bit doubles the work. Default: 20."
                    algorithm:
                      type: string
                      enum:
                        - sha256
                      description: "The hash. Default: sha256."
                    ttl:
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                          message: must be a duration such as 90s or 1h30m, above zero
                      description: "How long a puzzle stays valid. Default: 5m."
                  description: Proof of work before a start.
                pool:
                  type: object
                  properties:
                    size:
                      type: integer
                      minimum: 0
                      maximum: 10000
                      description: How many spare instances to keep running. A start claims a spare instead of waiting for new pods.
                  description: A pool of spare instances that are started ahead of time.
                prePull:
                  type: boolean
                  description: Pulls the images now, on every node that may run the template, so that no start waits for a pull.
                idleTimeout:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: Removes the pods of an instance that has had no connection for this long, until the next connection.
                capture:
                  type: object
                  properties:
                    maxBytes:
                      anyOf:
                        - type: integer
                        - type: string
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                      minimum: 0
                      x-kubernetes-int-or-string: true
                      description: "The most traffic that is kept for one instance. Default: 5Mi."
                  description: Keeps the bytes of players' connections. Needs the router.
                check:
                  type: object
                  properties:
                    image:
                      type: string
                      maxLength: 512
                      description: The solver's image. The template is not ready without it.
                    imagePullPolicy:
                      type: string
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      description: "When the image is pulled. Default: as in a Pod."
                    command:
                      type: array
                      items:
                        type: string
                        maxLength: 32768
                      maxItems: 128
                      description: Replaces the image's entry point.
                    args:
                      type: array
                      items:
                        type: string
                        maxLength: 32768
                      maxItems: 128
                      description: Replaces the image's arguments.
                    env:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                            description: The name of the variable.
                          value:
                            type: string
                            maxLength: 32768
                            description: Its value. $(NAME) expands to an earlier variable, the flag variable or a KIMO_ENDPOINT_ variable.
                          valueFrom:
                            type: object
                            properties:
                              secretKeyRef:
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of an object in the same namespace.
                                  key:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    description: The key within the object.
                                  optional:
                                    type: boolean
                                    description: Start even if the object or the key is missing.
                                description: A key of a Secret.
                              configMapKeyRef:
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of an object in the same namespace.
                                  key:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    description: The key within the object.
                                  optional:
                                    type: boolean
                                    description: Start even if the object or the key is missing.
                                description: A key of a ConfigMap.
                              fieldRef:
                                type: object
                                required:
                                  - fieldPath
                                properties:
                                  apiVersion:
                                    type: string
                                    maxLength: 16
                                    description: "The version of the schema that fieldPath is written in. Default: v1."
                                  fieldPath:
                                    type: string
                                    maxLength: 512
                                    description: A field of the pod, such as status.podIP.
                                description: A field of the pod.
                              resourceFieldRef:
                                type: object
                                required:
                                  - resource
                                properties:
                                  containerName:
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    description: "The container to read. Default: this one."
                                  resource:
                                    type: string
                                    maxLength: 128
                                    description: A request or a limit, such as limits.memory.
                                  divisor:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                    description: "The unit of the result. Default: 1."
                                description: A request or a limit of the container.
                            description: Where its value comes from, instead of value.
                      maxItems: 256
                      description: Environment variables, as in a Pod.
                    files:
                      type: array
                      items:
                        type: object
                        required:
                          - path
                        properties:
                          path:
                            type: string
                            maxLength: 1024
                            pattern: ^(/[^/:]+)+/?$
                            description: Where the file appears. It is read-only and belongs to root.
                          content:
                            type: string
                            maxLength: 131072
                            description: Its text. $(FLAG) expands to the flag.
                          configMapKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of an object in the same namespace.
                              key:
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                description: The key within the object.
                              optional:
                                type: boolean
                                description: Start even if the object or the key is missing.
                            description: A key of a ConfigMap, instead of content.
                          secretKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of an object in the same namespace.
                              key:
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                description: The key within the object.
                              optional:
                                type: boolean
                                description: Start even if the object or the key is missing.
                            description: A key of a Secret, instead of content.
                          mode:
                            type: integer
                            minimum: 0
                            maximum: 511
                            description: "Its permission bits, such as 0555 in YAML or 365 in JSON. Default: 0444."
                      maxItems: 64
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - path
                      description: Files to mount.
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          description: "What the scheduler reserves. Default: 10m cpu, 32Mi memory, 16Mi ephemeral-storage."
                        limits:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          description: "What the container may use. Default: 500m cpu, 256Mi memory, 256Mi ephemeral-storage."
                      description: Requests and limits, as in a Pod.
                    timeout:
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                          message: must be a duration such as 90s or 1h30m, above zero
                      description: "How long the solver may run. Default: 2m."
                    every:
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                          message: must be a duration such as 90s or 1h30m, above zero
                      description: "How often the check is repeated. Default: once for each revision."
                    gate:
                      type: boolean
                      description: Gives players a revision only after it has passed the check.
                  description: A solver that proves that the challenge can be solved.
                network:
                  type: object
                  properties:
                    allowEgress:
                      type: boolean
                      description: Allows traffic to DNS and the internet, except private ranges and the cluster.
                    allowIngressController:
                      type: boolean
                      description: Allows traffic to the ingress controller, for a bot that visits the instance's public URL.
                    egress:
                      type: array
                      items:
                        type: object
                        required:
                          - cidr
                        properties:
                          cidr:
                            type: string
                            maxLength: 64
                            description: A range of addresses, such as 203.0.113.0/24.
                          port:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: "One port. Default: all."
                          protocol:
                            type: string
                            enum:
                              - tcp
                              - udp
                            description: "Default: tcp with a port, and every protocol without one."
                      maxItems: 64
                      description: Further destinations that the pods may reach.
                  description: "What the pods may reach besides the instance's own pods. Default: nothing."
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of an object in the same namespace.
                  maxItems: 16
                  description: Secrets for pulling the images.
                runtimeClassName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: A RuntimeClass for the pods, such as a sandbox.
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 63
                  description: Labels that a node must have.
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        maxLength: 317
                        description: The key of the taint. Empty matches every key.
                      operator:
                        type: string
                        enum:
                          - Equal
                          - Exists
                        description: "Default: Equal."
                      value:
                        type: string
                        maxLength: 63
                        description: The value of the taint.
                      effect:
                        type: string
                        enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                        description: "The effect of the taint. Default: any."
                      tolerationSeconds:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        description: "How long a NoExecute taint is tolerated. Default: for ever."
                  maxItems: 32
                  description: Taints that the pods tolerate.
                container:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: "The container's name, and its host name for the other containers. Default: main. Required for a companion."
                    image:
                      type: string
                      maxLength: 512
                      description: The image to run. The template is not ready without an image.
                    imagePullPolicy:
                      type: string
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      description: "When the image is pulled. Default: as in a Pod."
                    command:
                      type: array
                      items:
                        type: string
                        maxLength: 32768
                      maxItems: 128
                      description: Replaces the image's entry point.
                    args:
                      type: array
                      items:
                        type: string
                        maxLength: 32768
                      maxItems: 128
                      description: Replaces the image's arguments.
                    ports:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - containerPort
                        properties:
                          name:
                            type: string
                            maxLength: 15
                            pattern: ^[a-z][a-z0-9]*(-[a-z0-9]+)*$
                            description: Names the port. Unique in the template.
                          containerPort:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: The port that the container listens on.
                          expose:
                            type: boolean
                            description: "Whether players can connect to the port. Default: false."
                          protocol:
                            type: string
                            enum:
                              - http
                              - tcp
                              - udp
                              - tls
                            description: "The port's protocol. tls is plain TCP in the container, and TLS for players. Default: http for a port named http, else tcp."
                          nodePort:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: A fixed public port. Shared mode only.
                          hostname:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: A fixed public host name. A name without a dot gets KIMO_DOMAIN appended. Shared mode only.
                          direct:
                            type: boolean
                            description: Gives the port a NodePort even when the router could carry it, for a client such as ssh.
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      description: The ports that players or other containers connect to.
                    env:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                            description: The name of the variable.
                          value:
                            type: string
                            maxLength: 32768
                            description: Its value. $(NAME) expands to an earlier variable, the flag variable or a KIMO_ENDPOINT_ variable.
                          valueFrom:
                            type: object
                            properties:
                              secretKeyRef:
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of an object in the same namespace.
                                  key:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    description: The key within the object.
                                  optional:
                                    type: boolean
                                    description: Start even if the object or the key is missing.
                                description: A key of a Secret.
                              configMapKeyRef:
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    description: The name of an object in the same namespace.
                                  key:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    description: The key within the object.
                                  optional:
                                    type: boolean
                                    description: Start even if the object or the key is missing.
                                description: A key of a ConfigMap.
                              fieldRef:
                                type: object
                                required:
                                  - fieldPath
                                properties:
                                  apiVersion:
                                    type: string
                                    maxLength: 16
                                    description: "The version of the schema that fieldPath is written in. Default: v1."
                                  fieldPath:
                                    type: string
                                    maxLength: 512
                                    description: A field of the pod, such as status.podIP.
                                description: A field of the pod.
                              resourceFieldRef:
                                type: object
                                required:
                                  - resource
                                properties:
                                  containerName:
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    description: "The container to read. Default: this one."
                                  resource:
                                    type: string
                                    maxLength: 128
                                    description: A request or a limit, such as limits.memory.
                                  divisor:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                    description: "The unit of the result. Default: 1."
                                description: A request or a limit of the container.
                            description: Where its value comes from, instead of value.
                      maxItems: 256
                      description: Environment variables, as in a Pod.
                    resources:
                      type: object
                      properties:
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          description: "What the scheduler reserves. Default: 10m cpu, 32Mi memory, 16Mi ephemeral-storage."
                        limits:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          description: "What the container may use. Default: 500m cpu, 256Mi memory, 256Mi ephemeral-storage."
                      description: Requests and limits, as in a Pod.
                    readiness:
                      type: object
                      properties:
                        type:
                          type: string
                          enum:
                            - tcp
                            - http
                            - none
                          description: "How readiness is probed. Default: http with a path, else tcp, or none when there is no TCP port."
                        port:
                          type: integer
                          minimum: 1
                          maximum: 65535
                          description: "The port to probe. Default: the container's first TCP port."
                        path:
                          type: string
                          maxLength: 1024
                          pattern: ^/[^ ]*$
                          description: "The path of an http probe. Default: /."
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 3600
                          description: "Seconds between probes. Default: 1 until the container is ready, then 10."
                      description: How KIMO probes whether the container is ready.
                    restartPolicy:
                      type: string
                      maxLength: 32
                      description: "Must be Always, the only policy that a Deployment has. Default: Always."
                    unhealthyThreshold:
                      type: integer
                      minimum: 1
                      maximum: 1000
                      description: "Failed probes in a row that make a running instance Unhealthy. Default: 3."
                    restartAfter:
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                          message: must be a duration such as 90s or 1h30m, above zero
                      description: "Replaces the container's pod once it has been Unhealthy this long. Default: 1m in shared mode, else never."
                    flag:
                      type: object
                      properties:
                        env:
                          type: string
                          maxLength: 253
                          pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                          description: The variable that receives the flag.
                        file:
                          type: string
                          maxLength: 1024
                          pattern: ^(/[^/:]+)+/?$
                          description: The file that receives the flag.
                        readableBy:
                          type: string
                          enum:
                            - user
                            - root
                          description: "Who can read the file: the container's user, or root alone. Default: user."
                        mode:
                          type: integer
                          minimum: 0
                          maximum: 511
                          description: "The file's permission bits, instead of readableBy. Default: 0444."
                        owner:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                          description: "The file's numeric owner. An owner other than the container's user needs the exception root or docker. Default: 0."
                        group:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                          description: "The file's numeric group. Default: the container's group if its user owns the file, else 0."
                        movable:
                          type: boolean
                          description: Copies the file in instead of mounting it, so that the container can move or delete it.
                      description: "How this container receives the flag. Default: it does not receive the flag."
                    files:
                      type: array
                      items:
                        type: object
                        required:
                          - path
                        properties:
                          path:
                            type: string
                            maxLength: 1024
                            pattern: ^(/[^/:]+)+/?$
                            description: Where the file appears. It is read-only and belongs to root.
                          content:
                            type: string
                            maxLength: 131072
                            description: Its text. $(FLAG) expands to the flag.
                          configMapKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of an object in the same namespace.
                              key:
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                description: The key within the object.
                              optional:
                                type: boolean
                                description: Start even if the object or the key is missing.
                            description: A key of a ConfigMap, instead of content.
                          secretKeyRef:
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of an object in the same namespace.
                              key:
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                description: The key within the object.
                              optional:
                                type: boolean
                                description: Start even if the object or the key is missing.
                            description: A key of a Secret, instead of content.
                          mode:
                            type: integer
                            minimum: 0
                            maximum: 511
                            description: "Its permission bits, such as 0555 in YAML or 365 in JSON. Default: 0444."
                      maxItems: 64
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - path
                      description: Files to mount.
                    writablePaths:
                      type: array
                      items:
                        type: string
                        maxLength: 1024
                        pattern: ^(/[^/:]+)+/?$
                      maxItems: 32
                      description: Folders that start empty and are writable, in addition to /tmp.
                    seededPaths:
                      type: array
                      items:
                        type: string
                        maxLength: 1024
                        pattern: ^(/[^/:]+)+/?$
                      maxItems: 32
                      description: Folders that are writable, and start as a copy of what the image has there.
                    init:
                      type: boolean
                      description: Reaps orphaned processes, as init does in Compose.
                    dependsOn:
                      type: array
                      items:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      maxItems: 16
                      description: Containers that must be ready before this one starts.
                    security:
                      type: object
                      properties:
                        profile:
                          type: string
                          enum:
                            - hardened
                            - docker
                          description: "docker gives the container the privileges that docker run would, and needs the exception docker. Default: hardened."
                        runAsUser:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                          description: "The numeric user. 0 needs the exception root. Default: 1000, or the image's own under docker."
                        runAsGroup:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                          description: "The numeric group. Default: 1000, or 0 for root."
                        writableRoot:
                          type: boolean
                          description: Makes / writable. Needs the exception writableRoot.
                        allowPrivilegeEscalation:
                          type: boolean
                          description: Lets setuid programs work. Needs the exception privilegeEscalation.
                        capabilities:
                          type: array
                          items:
                            type: string
                            maxLength: 32
                            pattern: ^[A-Z][A-Z_]*$
                          maxItems: 48
                          description: Capabilities to add. Each needs the exception capability:NAME.
                        privileged:
                          type: boolean
                          description: Runs a privileged container, with full access to its node. Needs the exception privileged.
                        unconfined:
                          type: boolean
                          description: Turns off seccomp and AppArmor. Needs the exception unconfined.
                      description: The user, and exceptions to the hardening. Each exception must be listed in KIMO_ALLOWED_EXCEPTIONS.
                  description: The main container.
                companions:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: "The container's name, and its host name for the other containers. Default: main. Required for a companion."
                      image:
                        type: string
                        maxLength: 512
                        description: The image to run. The template is not ready without an image.
                      imagePullPolicy:
                        type: string
                        enum:
                          - Always
                          - IfNotPresent
                          - Never
                        description: "When the image is pulled. Default: as in a Pod."
                      command:
                        type: array
                        items:
                          type: string
                          maxLength: 32768
                        maxItems: 128
                        description: Replaces the image's entry point.
                      args:
                        type: array
                        items:
                          type: string
                          maxLength: 32768
                        maxItems: 128
                        description: Replaces the image's arguments.
                      ports:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - containerPort
                          properties:
                            name:
                              type: string
                              maxLength: 15
                              pattern: ^[a-z][a-z0-9]*(-[a-z0-9]+)*$
                              description: Names the port. Unique in the template.
                            containerPort:
                              type: integer
                              minimum: 1
                              maximum: 65535
                              description: The port that the container listens on.
                            expose:
                              type: boolean
                              description: "Whether players can connect to the port. Default: false."
                            protocol:
                              type: string
                              enum:
                                - http
                                - tcp
                                - udp
                                - tls
                              description: "The port's protocol. tls is plain TCP in the container, and TLS for players. Default: http for a port named http, else tcp."
                            nodePort:
                              type: integer
                              minimum: 1
                              maximum: 65535
                              description: A fixed public port. Shared mode only.
                            hostname:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: A fixed public host name. A name without a dot gets KIMO_DOMAIN appended. Shared mode only.
                            direct:
                              type: boolean
                              description: Gives the port a NodePort even when the router could carry it, for a client such as ssh.
                        maxItems: 32
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                        description: The ports that players or other containers connect to.
                      env:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              maxLength: 253
                              pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                              description: The name of the variable.
                            value:
                              type: string
                              maxLength: 32768
                              description: Its value. $(NAME) expands to an earlier variable, the flag variable or a KIMO_ENDPOINT_ variable.
                            valueFrom:
                              type: object
                              properties:
                                secretKeyRef:
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of an object in the same namespace.
                                    key:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[-._a-zA-Z0-9]+$
                                      description: The key within the object.
                                    optional:
                                      type: boolean
                                      description: Start even if the object or the key is missing.
                                  description: A key of a Secret.
                                configMapKeyRef:
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The name of an object in the same namespace.
                                    key:
                                      type: string
                                      maxLength: 253
                                      pattern: ^[-._a-zA-Z0-9]+$
                                      description: The key within the object.
                                    optional:
                                      type: boolean
                                      description: Start even if the object or the key is missing.
                                  description: A key of a ConfigMap.
                                fieldRef:
                                  type: object
                                  required:
                                    - fieldPath
                                  properties:
                                    apiVersion:
                                      type: string
                                      maxLength: 16
                                      description: "The version of the schema that fieldPath is written in. Default: v1."
                                    fieldPath:
                                      type: string
                                      maxLength: 512
                                      description: A field of the pod, such as status.podIP.
                                  description: A field of the pod.
                                resourceFieldRef:
                                  type: object
                                  required:
                                    - resource
                                  properties:
                                    containerName:
                                      type: string
                                      maxLength: 63
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                      description: "The container to read. Default: this one."
                                    resource:
                                      type: string
                                      maxLength: 128
                                      description: A request or a limit, such as limits.memory.
                                    divisor:
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                      description: "The unit of the result. Default: 1."
                                  description: A request or a limit of the container.
                              description: Where its value comes from, instead of value.
                        maxItems: 256
                        description: Environment variables, as in a Pod.
                      resources:
                        type: object
                        properties:
                          requests:
                            type: object
                            additionalProperties:
                              anyOf:
                                - type: integer
                                - type: string
                              pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                              minimum: 0
                              x-kubernetes-int-or-string: true
                            description: "What the scheduler reserves. Default: 10m cpu, 32Mi memory, 16Mi ephemeral-storage."
                          limits:
                            type: object
                            additionalProperties:
                              anyOf:
                                - type: integer
                                - type: string
                              pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$
                              minimum: 0
                              x-kubernetes-int-or-string: true
                            description: "What the container may use. Default: 500m cpu, 256Mi memory, 256Mi ephemeral-storage."
                        description: Requests and limits, as in a Pod.
                      readiness:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - tcp
                              - http
                              - none
                            description: "How readiness is probed. Default: http with a path, else tcp, or none when there is no TCP port."
                          port:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: "The port to probe. Default: the container's first TCP port."
                          path:
                            type: string
                            maxLength: 1024
                            pattern: ^/[^ ]*$
                            description: "The path of an http probe. Default: /."
                          periodSeconds:
                            type: integer
                            minimum: 1
                            maximum: 3600
                            description: "Seconds between probes. Default: 1 until the container is ready, then 10."
                        description: How KIMO probes whether the container is ready.
                      restartPolicy:
                        type: string
                        maxLength: 32
                        description: "Must be Always, the only policy that a Deployment has. Default: Always."
                      unhealthyThreshold:
                        type: integer
                        minimum: 1
                        maximum: 1000
                        description: "Failed probes in a row that make a running instance Unhealthy. Default: 3."
                      restartAfter:
                        type: string
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                            message: must be a duration such as 90s or 1h30m, above zero
                        description: "Replaces the container's pod once it has been Unhealthy this long. Default: 1m in shared mode, else never."
                      flag:
                        type: object
                        properties:
                          env:
                            type: string
                            maxLength: 253
                            pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                            description: The variable that receives the flag.
                          file:
                            type: string
                            maxLength: 1024
                            pattern: ^(/[^/:]+)+/?$
                            description: The file that receives the flag.
                          readableBy:
                            type: string
                            enum:
                              - user
                              - root
                            description: "Who can read the file: the container's user, or root alone. Default: user."
                          mode:
                            type: integer
                            minimum: 0
                            maximum: 511
                            description: "The file's permission bits, instead of readableBy. Default: 0444."
                          owner:
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            description: "The file's numeric owner. An owner other than the container's user needs the exception root or docker. Default: 0."
                          group:
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            description: "The file's numeric group. Default: the container's group if its user owns the file, else 0."
                          movable:
                            type: boolean
                            description: Copies the file in instead of mounting it, so that the container can move or delete it.
                        description: "How this container receives the flag. Default: it does not receive the flag."
                      files:
                        type: array
                        items:
                          type: object
                          required:
                            - path
                          properties:
                            path:
                              type: string
                              maxLength: 1024
                              pattern: ^(/[^/:]+)+/?$
                              description: Where the file appears. It is read-only and belongs to root.
                            content:
                              type: string
                              maxLength: 131072
                              description: Its text. $(FLAG) expands to the flag.
                            configMapKeyRef:
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of an object in the same namespace.
                                key:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  description: The key within the object.
                                optional:
                                  type: boolean
                                  description: Start even if the object or the key is missing.
                              description: A key of a ConfigMap, instead of content.
                            secretKeyRef:
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The name of an object in the same namespace.
                                key:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  description: The key within the object.
                                optional:
                                  type: boolean
                                  description: Start even if the object or the key is missing.
                              description: A key of a Secret, instead of content.
                            mode:
                              type: integer
                              minimum: 0
                              maximum: 511
                              description: "Its permission bits, such as 0555 in YAML or 365 in JSON. Default: 0444."
                        maxItems: 64
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - path
                        description: Files to mount.
                      writablePaths:
                        type: array
                        items:
                          type: string
                          maxLength: 1024
                          pattern: ^(/[^/:]+)+/?$
                        maxItems: 32
                        description: Folders that start empty and are writable, in addition to /tmp.
                      seededPaths:
                        type: array
                        items:
                          type: string
                          maxLength: 1024
                          pattern: ^(/[^/:]+)+/?$
                        maxItems: 32
                        description: Folders that are writable, and start as a copy of what the image has there.
                      init:
                        type: boolean
                        description: Reaps orphaned processes, as init does in Compose.
                      dependsOn:
                        type: array
                        items:
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        maxItems: 16
                        description: Containers that must be ready before this one starts.
                      security:
                        type: object
                        properties:
                          profile:
                            type: string
                            enum:
                              - hardened
                              - docker
                            description: "docker gives the container the privileges that docker run would, and needs the exception docker. Default: hardened."
                          runAsUser:
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            description: "The numeric user. 0 needs the exception root. Default: 1000, or the image's own under docker."
                          runAsGroup:
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            description: "The numeric group. Default: 1000, or 0 for root."
                          writableRoot:
                            type: boolean
                            description: Makes / writable. Needs the exception writableRoot.
                          allowPrivilegeEscalation:
                            type: boolean
                            description: Lets setuid programs work. Needs the exception privilegeEscalation.
                          capabilities:
                            type: array
                            items:
                              type: string
                              maxLength: 32
                              pattern: ^[A-Z][A-Z_]*$
                            maxItems: 48
                            description: Capabilities to add. Each needs the exception capability:NAME.
                          privileged:
                            type: boolean
                            description: Runs a privileged container, with full access to its node. Needs the exception privileged.
                          unconfined:
                            type: boolean
                            description: Turns off seccomp and AppArmor. Needs the exception unconfined.
                        description: The user, and exceptions to the hardening. Each exception must be listed in KIMO_ALLOWED_EXCEPTIONS.
                  maxItems: 15
                  description: More containers, each in a pod of its own.
            status:
              description: What KIMO has observed.
              type: object
              properties:
                ready:
                  type: boolean
                  description: Whether instances can start.
                message:
                  type: string
                  description: What to change, when the template is not ready or its gate holds back the newest revision.
                instanceCount:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: Live instances, without spares.
                readySpares:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: Spares that can be claimed now.
                revision:
                  type: string
                  description: The ControllerRevision that new instances start from.
                contentDigest:
                  type: string
                  description: A salted digest of the ConfigMap and Secret values that the revision covers.
                prePull:
                  type: object
                  required:
                    - nodes
                    - pulled
                    - digest
                  properties:
                    nodes:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: How many nodes may run the template.
                    pulled:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: How many of those nodes have pulled every image.
                    digest:
                      type: string
                      description: A digest of the images and the runtime that the progress describes.
                    pulledOn:
                      type: array
                      items:
                        type: string
                      description: The start of the UID of each node that has pulled every image.
                  description: The progress of prePull.
                checkTarget:
                  type: object
                  required:
                    - revision
                    - solverDigest
                  properties:
                    revision:
                      type: string
                      description: The newest ControllerRevision. With gate, players get it only once it has passed.
                    solverDigest:
                      type: string
                      description: A digest of the solver, and of the ConfigMap and Secret values that it names.
                  description: What the next check runs. Absent without check, and while the spec has a problem.
                check:
                  type: object
                  required:
                    - result
                    - revision
                    - finishedAt
                    - message
                  properties:
                    result:
                      type: string
                      enum:
                        - Passed
                        - Failed
                        - Error
                      description: Error means that the solver could not be run, and says nothing about the challenge.
                    revision:
                      type: string
                      description: The ControllerRevision that was checked.
                    finishedAt:
                      type: string
                      maxLength: 40
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      format: date-time
                      description: When the check finished.
                    message:
                      type: string
                      description: The result, as a sentence for people.
                    reason:
                      type: string
                      description: The cause of the result, as one stable word for programs.
                    solverDigest:
                      type: string
                      description: The solverDigest of the solver that ran.
                    requestCount:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: How many requests for a check had been made when this check started.
                    passedRevision:
                      type: string
                      description: The last ControllerRevision that passed, in this check or an earlier one.
                    output:
                      type: string
                      description: The end of the solver's output, with flags masked.
                    challengeLog:
                      type: string
                      description: The end of the challenge's logs, with flags masked, if the check did not pass.
                  description: The result of the latest check.
                slots:
                  type: array
                  items:
                    type: string
                  description: The instances that hold a slot under maxInstances.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one stable word for programs.
                      message:
                        type: string
                        description: The cause, as a sentence for people.
                      observedGeneration:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        description: The generation of the resource that the condition describes.
                      lastTransitionTime:
                        type: string
                        maxLength: 40
                        pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                        format: date-time
                        description: When the status last changed.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: The Ready condition, ImagesPulled with prePull, and Solvable with check.
