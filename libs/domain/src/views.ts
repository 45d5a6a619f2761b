import type { ChallengeSetView, InstanceView, TemplateView } from '@kimo/contracts';
import type { ChallengeInstance, ChallengeSet, ChallengeTemplate } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { revisionSpecOf, SPEC_DEFAULTS, instanceModeOf } from './revision-spec';
import { isTerminal } from './instance-state';
import { requestedAt } from './queue';
import { challengeSetState } from './schedule';

export interface ViewContext {
  readonly queuePosition?: number;
  readonly outdated: boolean;
}

export function instanceView(instance: ChallengeInstance, { queuePosition, outdated }: ViewContext): InstanceView {
  const { metadata, spec, status: { phase = 'Pending', ...status } = {} } = instance;
  return {
    name: metadata.name,
    template: spec.templateRef,
    team: spec.team ?? null,
    player: spec.player ?? null,
    teamName: spec.teamName ?? null,
    playerName: spec.playerName ?? null,
    phase,
    reason: status.reason ?? null,
    message: status.message ?? null,
    queuePosition: (phase === 'Pending' && queuePosition) || null,
    outdated,
    preview: spec.preview ?? false,
    asleep: status.asleep === true && !isTerminal(phase),
    createdAt: toTimestamp(requestedAt(instance)),
    startedAt: status.startedAt ?? null,
    expiresAt: status.expiresAt ?? null,
    endpoints: phase === 'Pending' || isTerminal(phase) ? [] : (status.endpoints ?? []),
  };
}

export function templateView({ metadata, spec, status }: ChallengeTemplate): TemplateView {
  return {
    name: metadata.name,
    displayName: spec.displayName ?? metadata.name,
    description: spec.description ?? '',
    category: spec.category ?? null,
    difficulty: spec.difficulty ?? null,
    points: spec.points ?? null,
    instanceMode: instanceModeOf(spec),
    ttl: revisionSpecOf(spec).ttl ?? null,
    ready: status?.ready ?? false,
    paused: spec.paused ?? false,
    pow: spec.pow?.enabled ? { difficulty: spec.pow.difficulty ?? SPEC_DEFAULTS.powDifficulty } : null,
  };
}

/** `isVisible` keeps the names of closed challenges from players. */
export function challengeSetView(
  set: ChallengeSet,
  isVisible: (template: string) => boolean,
  now: number,
): ChallengeSetView {
  return {
    name: set.metadata.name,
    active: challengeSetState(set, now) === 'active',
    startAt: set.spec.schedule?.startAt ?? null,
    endAt: set.spec.schedule?.endAt ?? null,
    challenges: set.spec.challenges.filter(isVisible),
  };
}
