# A Role cannot pick Leases by label, and the teams' admission ledgers are Leases too. This policy narrows the router's
# right to patch Leases down to the spec of activity Leases.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kimo-router-leases
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: kimo }
    resourceRules:
      - apiGroups: [coordination.k8s.io]
        apiVersions: ['*']
        resources: [leases]
        operations: [UPDATE]
  matchConditions:
    - name: is-router
      expression: request.userInfo.username == 'system:serviceaccount:kimo-system:router'
  validations:
    - message: The router may only renew activity Leases.
      reason: Forbidden
      expression: >-
        'kimo.io/activity' in oldObject.metadata.?labels.orValue({})
        && object.metadata.?labels == oldObject.metadata.?labels
        && object.metadata.?annotations == oldObject.metadata.?annotations
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kimo-router-leases
spec:
  policyName: kimo-router-leases
  validationActions: [Deny]
