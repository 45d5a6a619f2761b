import { Injectable } from '@nestjs/common';
import { checkFlag, hasBraces, instanceSecretName, isCheckInstance, perInstanceFlag } from '@kimo/domain';
import { KubeError, type Secret } from '@kimo/kube';
import { buildSecret, hasOwnFlag, needsFlag, needsSecret } from '../build/secret';
import { CHILD_ANNOTATIONS, isOfLatestReset, type WorkloadInputs } from '../build/workload-inputs';
import { ChildCaches, childrenOf, undeletedChildrenOf } from '../children/child-caches';
import { FlagReader } from '../children/flag-reader.service';
import { createOrFetch } from '../children/sync-children';
import { BlockedError } from '../observe/workload-report';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

/** Only a Secret that holds a per-instance flag has this annotation. */
const flagDigestOf = ({ metadata }: Secret): string | undefined => metadata.annotations?.[CHILD_ANNOTATIONS.flagDigest];

function playersFlagFrom(sourceFlag: string, { instance, revisionSpec }: WorkloadInputs): string | undefined {
  if (instance.spec.flagSecretRef || revisionSpec.flagMode === 'static') return sourceFlag;
  return hasBraces(sourceFlag) ? perInstanceFlag(sourceFlag) : undefined;
}

/** Creates the Secret with the instance's flag and inline files. */
@Injectable()
export class SecretStep implements Step {
  constructor(
    private readonly children: ChildCaches,
    private readonly flags: FlagReader,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const inputs = workloadInputsOf(context);
    const { secrets, pods } = this.children;
    const secret = needsSecret(inputs) ? await this.ensureSecret(inputs) : undefined;
    // The Secret from before a reset is deleted only now that its flag is stored in the new Secret. Old replicas, which
    // serve until their turn comes, need that Secret to restart.
    const hasOldPods = undeletedChildrenOf(pods, context.instance).some(
      (pod) => !isOfLatestReset(pod, context.instance),
    );
    for (const old of hasOldPods ? [] : childrenOf(secrets, context.instance))
      if (old.metadata.uid !== secret?.metadata.uid) await secrets.delete(old);
    return { flagDigest: secret && flagDigestOf(secret) };
  }

  private async ensureSecret(inputs: WorkloadInputs): Promise<Secret> {
    const { secrets } = this.children;
    const isCurrent = ({ metadata }: Secret): boolean =>
      metadata.annotations?.[CHILD_ANNOTATIONS.inputs] === inputs.revision;
    const name = instanceSecretName(inputs.instance);
    // A Secret whose label was removed is missing from the cache, although the pods still use that Secret.
    const existing =
      secrets.get(name) ?? (inputs.instance.status?.templateRevision ? await secrets.fetch(name) : undefined);
    if (existing && isCurrent(existing)) return existing;
    const draft = buildSecret(inputs, needsFlag(inputs) ? await this.chooseFlag(inputs) : undefined);
    if (existing) await secrets.delete(existing);
    const created = await createOrFetch(secrets, draft);
    if (!isCurrent(created)) throw new KubeError(409, 'Conflict', `${name} is of another revision`);
    return created;
  }

  /** An instance keeps its own flag across resets, and keeps any flag whose source has gone. */
  private async chooseFlag(inputs: WorkloadInputs): Promise<string> {
    const { instance, revisionSpec } = inputs;
    const hasDigest = (secret: Secret): boolean => flagDigestOf(secret) !== undefined;
    const [ownFlag] = hasOwnFlag(inputs) ? await this.flags.readInstanceFlags(instance, hasDigest) : [];
    if (ownFlag) return ownFlag;
    const source = instance.spec.flagSecretRef ?? revisionSpec.flagSecretRef;
    const sourceFlag = source && (await this.flags.read(source));
    const newFlag = sourceFlag && playersFlagFrom(sourceFlag, inputs);
    if (newFlag) return isCheckInstance(instance) ? checkFlag(newFlag) : newFlag;
    const [previousFlag] = await this.flags.readInstanceFlags(instance);
    if (previousFlag) return previousFlag;
    throw new BlockedError({
      state: 'Pending',
      reason: 'FlagSecretMissing',
      message: 'Its flag is not in place yet.',
      detail: `The Secret ${source?.name} does not exist, or has no usable flag.`,
    });
  }
}
