# Whoever can edit a template can have any Secret mounted into a pod, and a Role cannot name fields. This policy narrows
# the lifecycle controller's right to patch down to a template's paused and a set's schedule.endAt.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kimo-lifecycle-edits
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: kimo }
    resourceRules:
      - apiGroups: [kimo.kimo.io]
        apiVersions: ['*']
        resources: [challengetemplates, challengesets]
        operations: [UPDATE]
  matchConditions:
    - name: is-lifecycle-controller
      expression: request.userInfo.username == 'system:serviceaccount:kimo-system:lifecycle-controller'
  variables:
    - { name: new, expression: dyn(object.spec) }
    - { name: old, expression: dyn(oldObject.spec) }
  validations:
    - message: The lifecycle controller may only change paused and schedule.endAt.
      reason: Forbidden
      expression: >-
        variables.new.all(key, key in ['paused', 'schedule'] || key in variables.old)
        && variables.old.all(key, key in ['paused', 'schedule'] || (key in variables.new && variables.new[key] == variables.old[key]))
        && variables.new.?schedule.?startAt == variables.old.?schedule.?startAt
        && object.metadata.?labels == oldObject.metadata.?labels
        && object.metadata.?annotations == oldObject.metadata.?annotations
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kimo-lifecycle-edits
spec:
  policyName: kimo-lifecycle-edits
  validationActions: [Deny]
