import { BusController, type BusRequest, type LogTail, OnBusRequest } from '@kimo/bus';
import { InstanceCache } from '@kimo/caches';
import { type ContainerLog, type LogOptions, Refusal } from '@kimo/contracts';
import { isLiveInstance } from '@kimo/domain';
import { LogTailWriter } from './log-tail-writer.service';
import { PodLogsService } from './pod-logs.service';

/** A tail has no timestamps, so `since` does not apply. The entry `all` stands for every container. */
function selectFromTail(tail: LogTail, { container, previous }: LogOptions): ContainerLog[] {
  return (previous ? tail.previous : tail.logs).filter((log) =>
    [container ?? log.container, 'all'].includes(log.container),
  );
}

/** The gateway asks this controller for logs, because the gateway may not read flags and so cannot mask them. */
@BusController()
export class LogsController {
  constructor(
    private readonly instances: InstanceCache,
    private readonly podLogs: PodLogsService,
    private readonly tails: LogTailWriter,
  ) {}

  @OnBusRequest('kimo.instance-controller.logs')
  async read({ name, ...options }: BusRequest<'kimo.instance-controller.logs'>): Promise<ContainerLog[]> {
    const instance = this.instances.all.get(name);
    const failureTail = instance?.status?.logTail;
    if (failureTail) return [{ container: 'all', text: failureTail }];
    const fromPods = instance ? await this.podLogs.read(instance, options) : [];
    // A client that follows the log passes `since`, and takes a tail as the end of the instance.
    const arePodsEnough = instance && isLiveInstance(instance) && (options.since || this.podLogs.hasPods(instance));
    if (arePodsEnough || fromPods.some(({ text }) => text)) return fromPods;
    const tail = await this.tails.read(name);
    if (tail && (!instance || tail.uid === instance.metadata.uid)) return selectFromTail(tail, options);
    if (!instance) throw new Refusal('not_found', 'There is no such instance, and no log of one is kept.');
    return fromPods;
  }
}
