# For an ingress controller that the network plugin does not see as a pod: one on the host's network, Cilium's own
# ingress, or a load balancer that sends straight to pods. Only a rule with no source admits them all, as Cilium matches
# neither nodes nor its ingress with an ipBlock. This has nothing to do with KIMO's router.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
