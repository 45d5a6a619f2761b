/** Every reason that KIMO itself gives for an instance's phase. Clients act on these words, so none may be renamed. */
export type Reason =
  // Why an instance is Pending.
  | 'TemplateMissing' // The template does not exist, or was replaced by another of the same name.
  | 'TemplateNotReady' // The template is invalid, or the template controller has not checked it yet.
  | 'TemplateClosed' // No round that lists the template is open.
  | 'TeamRequired' // The instance names no team, and its template is not shared.
  | 'AtCapacity' // The instance queues for a slot under the template's maxInstances.
  | 'ResourceQuota' // The instance queues for room under a ResourceQuota.
  | 'NoFreePort' // The instance queues for a NodePort.
  | 'PortTaken' // Another Service has the fixed NodePort that the template asks for.
  | 'FlagSecretMissing' // The Secret with the flag does not exist, or holds no usable flag.
  // Why an instance is Creating or Unhealthy.
  | 'Reset' // The pods are being replaced on request.
  | 'NoNode' // No node is ready, so NodePorts have no host.
  | 'FenceNotApplied' // The fence controller has not stored the instance's NetworkPolicy.
  | 'PodRefused' // The API server refuses a pod of one of the Deployments.
  | 'PodFailed' // A pod has failed, and Kubernetes gives no reason.
  | 'NotReady' // A pod that was ready is no longer ready.
  | 'NodeLost' // The node of a pod has stopped answering.
  // Why a pod was replaced. These reasons, and NodeLost, remain for a while once the instance is Running again.
  | 'Evicted' // The pod passed its disk limit, or its node was drained or ran short of resources.
  | 'Unresponsive' // The pod was not ready for the container's restartAfter.
  | 'Crashed' // Its program ended, and the kubelet started it again in the same pod.
  // Why an instance has Failed. A reason for Creating also remains when the startTimeout passes.
  | 'NotAdmitted' // The owner already has an instance, the team is over its quota, or the flag was lost.
  | 'Refused' // The API server refuses a child. After a 403 the instance stays Creating, and is retried.
  | 'TooLarge' // The instance would exceed a ResourceQuota even in an empty namespace.
  | 'QueueTimeout' // The instance was Pending for longer than the queueTimeout.
  | 'StartTimeout' // The instance was Creating for longer than the startTimeout, with no other reason.
  // Why an instance is Expired or Terminating.
  | 'TtlElapsed' // The expiry has passed.
  | 'RoundClosed' // The lifecycle controller ended the instance because its round is over.
  | 'TemplateDeleted' // The lifecycle controller ended the instance because its template is gone.
  | 'Deleted'; // Somebody stopped the instance.

/** A reason that is passed on from a pod, such as ImagePullBackOff. Kubernetes has no closed list of these. */
export type PodReason = string & { readonly source: 'pod' };

export function podReason(reported: string): PodReason {
  return reported as PodReason;
}

/** A stored reason is any string, so a plain comparison would let a misspelt reason compile. */
export function hasReason(holder: { readonly reason?: string } | undefined, reason: Reason): boolean {
  return holder?.reason === reason;
}
