import { Injectable } from '@nestjs/common';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { earliest, type RequeueAt } from '@kimo/controller';
import type { ChallengeInstance } from '@kimo/crd';
import { isPoolSpare, isSpare, needsNodePort, QUEUE_REASONS, type Reason, revisionSpecOf } from '@kimo/domain';
import { NodeCache } from '../nodes/node-cache';
import { TemplateControllerConfig } from '../template-controller.config';
import type { SpareEvictionPlan } from './spare-eviction-plan';
import { NodeRoomService } from './node-room.service';
import { holdsClusterResources, type PoolLimits, sparesToEvict } from './pool-plan';

/** How long it takes from a spare's deletion until Kubernetes has updated the quota and a player has used the room. */
const HANDOVER_MS = 5_000;
/** While a player waits for room on a node, any pod, node or timer can change the plan. */
const REPLAN_NODE_ROOM_MS = 1_000;

/** Works out how far the pools must hold back, so that spares never delay or crowd out players of any template. */
@Injectable()
export class PoolLimitsService {
  /** Until this time, each deleted spare counts as room for a queued player, who then needs no second eviction. */
  private readonly handoverDeadlines = new Map<string, number>();

  constructor(
    private readonly config: TemplateControllerConfig,
    private readonly instances: InstanceCache,
    private readonly templateCache: TemplateCache,
    private readonly nodes: NodeCache,
    private readonly nodeRoom: NodeRoomService,
  ) {}

  /** `changesAt` is when the limits will change even if nothing else does. */
  limitsFor(template: string, now: number): PoolLimits & { changesAt: RequeueAt } {
    const { instances, handoverDeadlines } = this;
    const { refillsAtOnce } = this.config;
    for (const [name, deadline] of handoverDeadlines) if (deadline <= now) handoverDeadlines.delete(name);

    const waitingForQuota = this.countQueuedPlayers(QUEUE_REASONS.quota);
    const waitingForPort = this.countQueuedPlayers(QUEUE_REASONS.port);
    const queuedPlayers = waitingForQuota + waitingForPort;
    // Every spare uses quota, but only the spares of some templates hold a NodePort.
    const blockingTemplates = waitingForQuota === 0 && waitingForPort > 0 ? this.templatesWithNodePorts() : undefined;
    const blocksPlayers = (name: string): boolean => blockingTemplates?.has(name) ?? queuedPlayers > 0;
    const evictionCount = queuedPlayers - handoverDeadlines.size;
    const blockingSpares =
      evictionCount > 0
        ? instances.all.list().filter((each) => isPoolSpare(each) && blocksPlayers(each.spec.templateRef))
        : [];

    const roomPlan = this.nodeRoom.currentPlan(now);
    const { burstEndsAt, nextPauseAt } = instances.startRate;
    const playersAreStarting = now < burstEndsAt || instances.progressing('player').length > 0;
    return {
      refills: playersAreStarting ? 0 : Math.max(0, refillsAtOnce - instances.progressing('spare').length),
      // Starting even one pod takes CPU from the claims in progress, so no spare is made until the starts pause.
      maxUnready: now < nextPauseAt ? 0 : refillsAtOnce,
      blocksPlayers: blocksPlayers(template),
      competesForNodes: roomPlan !== undefined && this.mayRunOnContestedNode(template, roomPlan),
      evicted: new Set([...sparesToEvict(blockingSpares, evictionCount), ...(roomPlan?.evicted ?? [])]),
      changesAt: earliest(
        ...[burstEndsAt, nextPauseAt].filter((time) => now < time),
        ...(queuedPlayers > 0 ? handoverDeadlines.values() : []),
        // All pools wake at the same moment, so that they share one plan.
        roomPlan && now - (now % REPLAN_NODE_ROOM_MS) + REPLAN_NODE_ROOM_MS,
      ),
    };
  }

  /** Takes the spare as it was before the change. Each later step of the same deletion restarts the handover time. */
  recordSpareDeletion(spare: ChallengeInstance, now: number): void {
    const { name } = spare.metadata;
    if (holdsClusterResources(spare) || this.handoverDeadlines.has(name))
      this.handoverDeadlines.set(name, now + HANDOVER_MS);
  }

  private mayRunOnContestedNode(template: string, { contestedNodes }: SpareEvictionPlan): boolean {
    const spec = this.templateCache.templates.get(template)?.spec;
    return spec !== undefined && this.nodes.eligibleFor(spec).some(({ metadata }) => contestedNodes.has(metadata.name));
  }

  private countQueuedPlayers(reason: Reason): number {
    return this.instances.inQueue(reason).filter((instance) => !isSpare(instance)).length;
  }

  private templatesWithNodePorts(): Set<string> {
    const { exposure } = this.config.operatorPolicy;
    const templates = this.templateCache.templates
      .list()
      .filter(({ spec }) => needsNodePort(revisionSpecOf(spec), exposure));
    return new Set(templates.map(({ metadata }) => metadata.name));
  }
}
