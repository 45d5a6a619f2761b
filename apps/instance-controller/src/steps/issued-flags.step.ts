import { Injectable } from '@nestjs/common';
import { TemplateCache } from '@kimo/caches';
import type { FlagSecretRef, IssuedFlag } from '@kimo/crd';
import { flagDigest, INSTANCE_FLAG_KEY, instanceSecretName, isCheckInstance } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { needsFlag } from '../build/secret';
import { CHILD_ANNOTATIONS, isRevisionRecorded, type WorkloadInputs } from '../build/workload-inputs';
import { ChildCaches } from '../children/child-caches';
import { FlagReader } from '../children/flag-reader.service';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

// This bounds the status of an instance whose flag is changed again and again. The flag registry keeps the older flags.
const MAX_ISSUED_FLAGS = 100;

/** Adds the instance's present flag to the flags that it has had, which stay correct for its owner. */
@Injectable()
export class IssuedFlagsStep implements Step {
  constructor(
    private readonly children: ChildCaches,
    private readonly flags: FlagReader,
    private readonly templateCache: TemplateCache,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const { instance, flagDigest: ownDigest, now } = context;
    if (isCheckInstance(instance)) return {};
    const { issuedFlags: earlier = [] } = instance.status;
    const digest = ownDigest ?? (await this.findStaticDigest(workloadInputsOf(context), earlier.length > 0));
    if (!digest || earlier.at(-1)?.digest === digest) return {};
    const isPerPlayer = this.templateCache.templates.get(instance.spec.templateRef)?.spec.instanceMode === 'perPlayer';
    const secretCreatedAt = this.children.secrets.get(instanceSecretName(instance))?.metadata.creationTimestamp;
    const present: IssuedFlag = earlier.find((flag) => flag.digest === digest) ?? {
      digest,
      issuedAt: toTimestamp(secretCreatedAt ? Date.parse(secretCreatedAt) : now),
      ...(ownDigest && { uniqueTo: isPerPlayer ? 'player' : 'team' }),
    };
    return { issuedFlags: [...earlier.filter((flag) => flag !== present), present].slice(-MAX_ISSUED_FLAGS) };
  }

  /** Returns undefined if the instance has no flag, or none but the one that its status already lists. */
  private async findStaticDigest(inputs: WorkloadInputs, hasListedFlag: boolean): Promise<string | undefined> {
    const { instance, revisionSpec } = inputs;
    if (needsFlag(inputs)) {
      const { secrets } = this.children;
      const name = instanceSecretName(instance);
      const { annotations } = (secrets.get(name) ?? (await secrets.fetch(name)))?.metadata ?? {};
      const digest = annotations?.[CHILD_ANNOTATIONS.staticFlagDigest];
      // A Secret that an earlier release made has no annotation.
      return digest ?? (hasListedFlag ? undefined : this.readDigest({ name, key: INSTANCE_FLAG_KEY }));
    }
    // The flag is built into the image, and the template's Secret says what it is when the pods start.
    const { flagMode, flagSecretRef } = revisionSpec;
    const isListed = hasListedFlag && isRevisionRecorded(inputs);
    return flagMode === 'static' && flagSecretRef && !isListed ? this.readDigest(flagSecretRef) : undefined;
  }

  private async readDigest(secret: FlagSecretRef): Promise<string | undefined> {
    const flag = await this.flags.read(secret);
    return flag && flagDigest(flag);
  }
}
