# Generated from libs/crd by `npm run crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: challengeinstances.kimo.kimo.io
spec:
  group: kimo.kimo.io
  scope: Namespaced
  names:
    kind: ChallengeInstance
    listKind: ChallengeInstanceList
    plural: challengeinstances
    singular: challengeinstance
    shortNames:
      - cinst
    categories:
      - kimo
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Template
          type: string
          jsonPath: .spec.templateRef
        - name: Team
          type: string
          jsonPath: .spec.team
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.reason
        - name: Endpoint
          type: string
          jsonPath: .status.endpoint
        - name: Expires
          type: string
          jsonPath: .status.expiresAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One running copy of a ChallengeTemplate.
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
                - templateRef
              properties:
                templateRef:
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: The ChallengeTemplate to run.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change once it is set
                team:
                  type: string
                  maxLength: 256
                  minLength: 1
                  description: The team that owns the instance. Absent on spares and shared instances, and fixed once set.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change once it is set
                player:
                  type: string
                  maxLength: 256
                  minLength: 1
                  description: The player who started the instance. In perPlayer mode this player owns the instance.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change once it is set
                teamName:
                  type: string
                  maxLength: 256
                  description: The team's name, for people to read. Never used as identity.
                playerName:
                  type: string
                  maxLength: 256
                  description: The player's name, for people to read. Never used as identity.
                ttlOverride:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms')
                      message: must be a duration such as 90s or 1h30m, above zero
                  description: Replaces the template's ttl.
                notAfter:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: The latest time at which the instance expires, whatever else is set.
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
                  description: A flag for this instance alone, used unchanged in place of the template's flag.
                preview:
                  type: boolean
                  description: "An admin's trial run: hidden from players, outside the team's quota, and alive while the template is closed."
                forAllTeams:
                  type: boolean
                  description: The platform shows it to every team, so it is outside the quota and its flag counts for all.
                checkRevision:
                  type: string
                  description: Makes this the hidden instance of a check, and names the ControllerRevision that it runs.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change once it is set
                claimedAt:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the instance was claimed from the pool. The ttl runs from then.
                extendedAt:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the instance was last extended. The instance expires one ttl later, within maxLifetime.
                extendedUntil:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: An exact expiry that an extension set. Overrides extendedAt and maxLifetime.
                extendCount:
                  type: integer
                  minimum: 0
                  maximum: 1000000
                  description: How many times the instance was extended. Each increase records an extended event.
                  x-kubernetes-validations:
                    - rule: self >= oldSelf
                      message: cannot go down
                resetCount:
                  type: integer
                  minimum: 0
                  maximum: 1000000
                  description: Raise this number to replace the pods with pods of the newest revision.
                  x-kubernetes-validations:
                    - rule: self >= oldSelf
                      message: cannot go down
              x-kubernetes-validations:
                - rule: "!has(oldSelf.team) || has(self.team)"
                  message: team cannot be removed
                - rule: "!has(oldSelf.resetCount) || has(self.resetCount)"
                  message: resetCount cannot be removed
                - rule: (has(oldSelf.preview) && oldSelf.preview) == (has(self.preview) && self.preview)
                  message: preview cannot change
            status:
              description: What KIMO has observed.
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - Pending
                    - Creating
                    - Running
                    - Unhealthy
                    - Expiring
                    - Expired
                    - Terminating
                    - Failed
                  description: The instance's current phase.
                reason:
                  type: string
                  description: Why the instance is in this phase, as one stable word for programs.
                message:
                  type: string
                  description: Why the instance is in this phase, as a sentence for people.
                endpoint:
                  type: string
                  description: "The first public address: a URL for http, else host:port."
                endpoints:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - protocol
                      - host
                      - port
                      - url
                      - connect
                    properties:
                      name:
                        type: string
                        description: The name of the port.
                      protocol:
                        type: string
                        enum:
                          - http
                          - tcp
                          - udp
                          - tls
                        description: The port's protocol.
                      host:
                        type: string
                        description: The public host.
                      port:
                        type: integer
                        minimum: 1
                        maximum: 65535
                        description: The public port.
                      url:
                        type: string
                        description: The address as a URL.
                      connect:
                        type: string
                        description: "What a player pastes: the URL, or a command."
                      ticket:
                        type: string
                        description: The line that a player sends first to the router's TCP port, to choose this endpoint.
                  description: Every public address.
                routing:
                  type: object
                  required:
                    - ports
                    - startTimeout
                  properties:
                    ports:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - container
                          - containerPort
                          - serviceAddress
                        properties:
                          name:
                            type: string
                            description: The name of the port, as in endpoints.
                          container:
                            type: string
                            description: The container that listens.
                          containerPort:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: The port that the container and its Service listen on.
                          serviceAddress:
                            type: string
                            description: The cluster IP address of the port's Service.
                      description: The ports that the router carries.
                    startTimeout:
                      type: string
                      description: How long the router holds a connection while the instance starts or wakes.
                    idleTimeout:
                      type: string
                      description: How long the instance may have no connection before it sleeps.
                    captureBytes:
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                      description: How many bytes of traffic the router captures.
                  description: What the router needs in order to carry connections to the instance.
                asleep:
                  type: boolean
                  description: Whether the pods were removed after idleTimeout. The next connection brings them back.
                asleepSince:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the instance fell asleep.
                wakingSince:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When a connection woke the instance. Absent once the new pods are ready.
                startedAt:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the instance first became Running, or was claimed.
                expiresAt:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the instance expires.
                closesAt:
                  type: string
                  maxLength: 40
                  pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                  format: date-time
                  description: When the rounds that keep the instance's template open end. Limits expiresAt.
                podName:
                  type: string
                  description: A pod of the main container, and a ready one if there is any.
                lastRestart:
                  type: object
                  required:
                    - at
                    - reason
                    - message
                    - podName
                  properties:
                    at:
                      type: string
                      maxLength: 40
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      format: date-time
                      description: When KIMO saw that the pod had to be replaced.
                    reason:
                      type: string
                      description: The cause, as one stable word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                    podName:
                      type: string
                      description: The pod that was replaced.
                  description: The latest replacement of a pod since the last reset, and its cause.
                podEndpoints:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - protocol
                      - host
                      - port
                      - url
                      - connect
                    properties:
                      name:
                        type: string
                        description: The name of the port.
                      protocol:
                        type: string
                        enum:
                          - http
                          - tcp
                          - udp
                          - tls
                        description: The port's protocol.
                      host:
                        type: string
                        description: The public host.
                      port:
                        type: integer
                        minimum: 1
                        maximum: 65535
                        description: The public port.
                      url:
                        type: string
                        description: The address as a URL.
                      connect:
                        type: string
                        description: "What a player pastes: the URL, or a command."
                      ticket:
                        type: string
                        description: The line that a player sends first to the router's TCP port, to choose this endpoint.
                  description: The addresses in the pods' variables, if the instance has moved to another host since.
                templateRevision:
                  type: string
                  description: The ControllerRevision that the instance runs.
                templateUid:
                  type: string
                  description: The UID of the instance's template. The instance ends when that template is deleted.
                ttl:
                  type: string
                  description: The ttl of the revision that the instance started with. Absent on an always-on instance.
                maxLifetime:
                  type: string
                  description: The maxLifetime of the revision that the instance started with.
                workload:
                  type: object
                  required:
                    - state
                    - since
                  properties:
                    state:
                      type: string
                      enum:
                        - Pending
                        - Creating
                        - Running
                        - Unhealthy
                      description: The state of the pods, regardless of expiry.
                    since:
                      type: string
                      maxLength: 40
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      format: date-time
                      description: When the workload entered this state.
                    reason:
                      type: string
                      description: Why the workload is in this state, as one stable word for programs.
                    message:
                      type: string
                      description: Why the workload is in this state, as a sentence for people.
                  description: The state of the pods, as the instance controller last observed them.
                failure:
                  type: object
                  required:
                    - at
                    - reason
                    - message
                  properties:
                    at:
                      type: string
                      maxLength: 40
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      format: date-time
                      description: When the instance ended.
                    reason:
                      type: string
                      description: The cause, as one stable word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                  description: Why the instance failed.
                cutShort:
                  type: object
                  required:
                    - at
                    - reason
                    - message
                  properties:
                    at:
                      type: string
                      maxLength: 40
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      format: date-time
                      description: When the instance ended.
                    reason:
                      type: string
                      description: The cause, as one stable word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                  description: Why the instance was ended before its expiry.
                logTail:
                  type: string
                  description: The end of a failed instance's logs, with flags masked.
                flagDigest:
                  type: string
                  description: The SHA-256 digest of the per-instance flag.
                issuedFlags:
                  type: array
                  items:
                    type: object
                    required:
                      - digest
                      - issuedAt
                    properties:
                      digest:
                        type: string
                        description: The flag's SHA-256 digest.
                      issuedAt:
                        type: string
                        maxLength: 40
                        pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                        format: date-time
                        description: When the instance got the flag.
                      uniqueTo:
                        type: string
                        enum:
                          - team
                          - player
                        description: Whom the flag was made for. Absent on the template's static flag.
                  description: The flags that the instance has had. The last one is its present flag.
                addresses:
                  type: object
                  additionalProperties:
                    type: string
                  description: The cluster IP address that each container's name resolves to.
                ignoredCrashes:
                  type: object
                  additionalProperties:
                    type: integer
                    minimum: 0
                    maximum: 2147483647
                  description: For each pod, how many crashes are ignored because they came before the other containers were ready.
                extendCount:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The last spec.extendCount for which an event was recorded.
                resetCount:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The last spec.resetCount for which an event was recorded.
                revisionResetCount:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The spec.resetCount at which templateRevision was chosen.
                sequence:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The sequence number of the latest event.
                events:
                  type: array
                  items:
                    type: object
                    required:
                      - sequence
                      - kind
                      - time
                      - phase
                    properties:
                      sequence:
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        description: The event's number among the events of this instance, from 1.
                      kind:
                        type: string
                        enum:
                          - pending
                          - creating
                          - running
                          - unhealthy
                          - expiring
                          - extended
                          - reset
                          - expired
                          - failed
                          - deleted
                        description: What happened.
                      time:
                        type: string
                        maxLength: 40
                        pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                        format: date-time
                        description: When the event happened.
                      phase:
                        type: string
                        enum:
                          - Pending
                          - Creating
                          - Running
                          - Unhealthy
                          - Expiring
                          - Expired
                          - Terminating
                          - Failed
                        description: The instance's phase when the event happened.
                      reason:
                        type: string
                        description: The instance's reason when the event happened.
                      message:
                        type: string
                        description: The instance's message when the event happened.
                      startedAt:
                        type: string
                        maxLength: 40
                        pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                        format: date-time
                        description: The instance's startedAt when the event happened.
                      expiresAt:
                        type: string
                        maxLength: 40
                        pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                        format: date-time
                        description: The instance's expiresAt when the event happened.
                  description: Recent events. An event stays here at least until it is in the event log.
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
                  description: The Ready, Reachable and Released conditions.
