import { Injectable } from '@nestjs/common';
import { isSameJson } from '@kimo/primitives';
import { buildFence } from '../build/fence';
import { ChildCaches } from '../children/child-caches';
import { syncChildren } from '../children/sync-children';
import { InstanceControllerConfig } from '../instance-controller.config';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

/** Creates the NetworkFence. The WorkloadStep starts no pod until the fence controller has applied the fence. */
@Injectable()
export class FenceStep implements Step {
  constructor(
    private readonly children: ChildCaches,
    private readonly config: InstanceControllerConfig,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const drafts = [buildFence(workloadInputsOf(context), this.config.routing.exposure.name)];
    const [fence] = await syncChildren(this.children.fences, context.instance, drafts, (stored, draft) =>
      isSameJson(stored.spec, draft.spec),
    );
    return { fence };
  }
}
