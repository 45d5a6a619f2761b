import { Ctx, Payload } from '@nestjs/microservices';
import { BusController, type BusRequest, OnBusRequest, type RequestContext } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { challengeSetProblems, type KubeObject } from '@kimo/crd';
import { isRound } from '@kimo/domain';
import { isStaleWriteError, type MergePatch, type ResourceType, SETS, TEMPLATES } from '@kimo/kube';
import { resourceName } from '@kimo/schema';
import { InformerFactory, Logger } from '@kimo/service';

// An attempt fails only when another writer, such as the controller of the status, has come between.
const MAX_ATTEMPTS = 10;

/** Makes the two changes to templates and sets that admins may ask for through the gateway. */
@BusController()
export class AdminEditsController {
  constructor(
    private readonly informers: InformerFactory,
    private readonly logger: Logger,
  ) {}

  @OnBusRequest('kimo.lifecycle-controller.pause')
  async pause(
    @Payload() { template, paused }: BusRequest<'kimo.lifecycle-controller.pause'>,
    @Ctx() { requestId }: RequestContext,
  ): Promise<null> {
    await this.patch(TEMPLATES, template, () => ({ spec: { paused } }));
    this.logger.info(paused ? 'paused a template' : 'resumed a template', { template, requestId });
    return null;
  }

  @OnBusRequest('kimo.lifecycle-controller.move-round-end')
  async moveRoundEnd(
    @Payload() { set, endAt }: BusRequest<'kimo.lifecycle-controller.move-round-end'>,
    @Ctx() { requestId }: RequestContext,
  ): Promise<null> {
    await this.patch(SETS, set, ({ metadata, spec }) => {
      if (!isRound({ metadata }))
        throw new Refusal(
          'invalid_request',
          `${set} is not a round. Moving its end would open the challenges it hides.`,
        );
      if (challengeSetProblems({ ...spec, schedule: { ...spec.schedule, endAt } }).length > 0)
        throw new Refusal('invalid_request', `endAt must be after the round's start, ${spec.schedule?.startAt}.`);
      return { spec: { schedule: { endAt } } };
    });
    this.logger.info("moved a round's end", { set, endAt, requestId });
    return null;
  }

  private async patch<T extends KubeObject>(
    resource: ResourceType<T>,
    name: string,
    buildPatch: (stored: T) => MergePatch<T>,
  ): Promise<void> {
    const api = this.informers.api(resource);
    for (let attempt = 1; ; attempt++) {
      const stored = resourceName.accepts(name) ? await api.get(name) : undefined;
      if (!stored) throw new Refusal('not_found', `There is no such ${resource.kind}.`);
      try {
        return void (await api.patch(stored, buildPatch(stored)));
      } catch (error) {
        if (!isStaleWriteError(error) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }
}
