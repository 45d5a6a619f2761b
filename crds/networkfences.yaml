# Generated from libs/crd by `npm run crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkfences.kimo.kimo.io
spec:
  group: kimo.kimo.io
  scope: Namespaced
  names:
    kind: NetworkFence
    listKind: NetworkFenceList
    plural: networkfences
    singular: networkfence
    shortNames:
      - fence
    categories:
      - kimo
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Instance
          type: string
          jsonPath: .spec.instanceRef
        - name: Applied
          type: boolean
          jsonPath: .status.applied
        - name: Message
          type: string
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: What an instance's pods may reach, and what may reach them. Made by the instance controller.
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
                - instanceRef
              properties:
                instanceRef:
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  description: The ChallengeInstance whose pods are fenced.
                ingress:
                  type: array
                  items:
                    type: object
                    required:
                      - container
                      - port
                    properties:
                      container:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: The container that listens.
                      port:
                        type: integer
                        minimum: 1
                        maximum: 65535
                        description: The port that the container listens on.
                      protocol:
                        type: string
                        enum:
                          - tcp
                          - udp
                        description: "The port's protocol. Default: tcp."
                      routerOnly:
                        type: boolean
                        description: "Opens the port to the router only. Default: false, which opens it to any source."
                  maxItems: 512
                  description: Ports that are open to players.
                allowEgress:
                  type: boolean
                  description: Allows traffic to DNS and the internet, except private ranges and the cluster.
                allowIngressController:
                  type: boolean
                  description: Allows traffic to the router or the ingress controller.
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
            status:
              description: What KIMO has observed.
              type: object
              properties:
                applied:
                  type: boolean
                  description: Whether the fence's policies and the default-deny policy are stored. Kubernetes does not report whether they are enforced.
                message:
                  type: string
                  description: Why the fence is not applied, or which part of the fence has no effect.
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
                  description: The Applied condition.
