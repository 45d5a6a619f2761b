import { Injectable } from '@nestjs/common';
import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import {
  byQueueOrder,
  claimableRevisionOf,
  isOutdated,
  isSpare,
  isStartingUnblocked,
  ledgerName,
  NOT_RESTORING,
  queueOf,
  queuePositionOf,
  requestedAt,
  type ViewContext,
} from '@kimo/domain';
import { INSTANCES, type ResourceCache } from '@kimo/kube';
import { Clock, InformerFactory } from '@kimo/service';
import { StartRate } from './start-rate';

/** The cache of ChallengeInstances, with the indexes that admission, pools and queues need. */
@Injectable()
export class InstanceCache {
  readonly all: ResourceCache<ChallengeInstance>;
  readonly startRate: StartRate = new StartRate();
  /** Positions by queue and instance name. A queue is sorted once after each change, not once for each reader. */
  private readonly queuePositions = new Map<string, ReadonlyMap<string, number>>();

  constructor(
    informers: InformerFactory,
    private readonly clock: Clock,
  ) {
    this.all = informers.watch(INSTANCES, {
      labelSelector: NOT_RESTORING,
      indexes: {
        template: ({ spec }) => spec.templateRef,
        team: ({ spec }) => spec.team,
        shared: (instance) => (instance.spec.team === undefined && !isSpare(instance) ? '' : undefined),
        claimable: claimableRevisionOf,
        progressing: (instance) =>
          isStartingUnblocked(instance) ? (isSpare(instance) ? 'spare' : 'player') : undefined,
        queue: queueOf,
        ledger: (instance) => (isSpare(instance) ? undefined : ledgerName(instance.spec)),
      },
    });
    this.all.onChange((instance, { before }) => {
      // A start is either a new instance with a team or a spare that gains one.
      if (instance.spec.team !== undefined && before?.spec.team === undefined)
        this.startRate.record(requestedAt(instance), this.clock.now());
      for (const version of [instance, before]) this.queuePositions.delete((version && queueOf(version)) ?? '');
    });
  }

  ofTemplate(template: string): ChallengeInstance[] {
    return this.all.find('template', template);
  }

  ofTeam(team: string): ChallengeInstance[] {
    return this.all.find('team', team);
  }

  shared(): ChallengeInstance[] {
    return this.all.find('shared', '');
  }

  /** The spares of a revision that are ready to be claimed. */
  claimable(revision: string): ChallengeInstance[] {
    return this.all.find('claimable', revision);
  }

  /** Spares, or players' instances, that are starting and wait for nothing but Kubernetes. */
  progressing(kind: 'spare' | 'player'): ChallengeInstance[] {
    return this.all.find('progressing', kind);
  }

  inQueue(queue: string): ChallengeInstance[] {
    return this.all.find('queue', queue);
  }

  ofLedger(ledger: string): ChallengeInstance[] {
    return this.all.find('ledger', ledger);
  }

  viewContext(instance: ChallengeInstance, template: ChallengeTemplate | undefined): ViewContext {
    const queue = queueOf(instance);
    return {
      outdated: isOutdated(instance, template),
      queuePosition: queue ? this.queuePosition(queue, instance) : undefined,
    };
  }

  private queuePosition(queue: string, instance: ChallengeInstance): number {
    const positions =
      this.queuePositions.get(queue) ??
      new Map(
        this.inQueue(queue)
          .sort(byQueueOrder)
          .map(({ metadata }, index) => [metadata.name, index + 1]),
      );
    this.queuePositions.set(queue, positions);
    return positions.get(instance.metadata.name) ?? queuePositionOf(this.inQueue(queue), instance);
  }
}
