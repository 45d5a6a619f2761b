import { EXPIRY_WARNING_MS, type InstanceView } from '@kimo/contracts';
import type { Phase } from '@kimo/crd';
import type { Tone } from '../ui/tone';

type Stage = 'starting' | 'started' | 'failed' | 'ended';

export const PHASE_DISPLAY = {
  Pending: { label: 'Waiting', tone: 'busy', stage: 'starting' },
  Creating: { label: 'Starting', tone: 'busy', stage: 'starting' },
  Running: { label: 'Running', tone: 'good', stage: 'started' },
  Unhealthy: { label: 'Unhealthy', tone: 'bad', stage: 'started' },
  Expiring: { label: 'Expiring', tone: 'warn', stage: 'started' },
  Failed: { label: 'Failed', tone: 'bad', stage: 'failed' },
  Expired: { label: 'Expired', tone: 'plain', stage: 'ended' },
  Terminating: { label: 'Stopped', tone: 'plain', stage: 'ended' },
} as const satisfies Record<Phase, { label: string; tone: Tone; stage: Stage }>;

const stageOf = ({ phase }: InstanceView): Stage => PHASE_DISPLAY[phase].stage;
export const hasStarted = (instance: InstanceView): boolean => stageOf(instance) === 'started';
export const isExpiredOrStopped = (instance: InstanceView): boolean => stageOf(instance) === 'ended';
export const isLive = (instance: InstanceView): boolean => ['starting', 'started'].includes(stageOf(instance));

export function timeLeftMs(instance: InstanceView, now: number): number | undefined {
  return instance.expiresAt && isLive(instance) ? Date.parse(instance.expiresAt) - now : undefined;
}

/** Checks the clock as well as the phase, so that the warning also appears while the event stream is down. */
export function isAboutToExpire(instance: InstanceView, now: number): boolean {
  const left = timeLeftMs(instance, now);
  return left !== undefined && (left <= EXPIRY_WARNING_MS || instance.phase === 'Expiring');
}

export const needsReset = (instance: InstanceView): boolean => instance.outdated && isLive(instance);

/** Whether a player's extension would add time now. */
export function isExtendable({ extendableFrom }: InstanceView, now: number): boolean {
  return Date.parse(extendableFrom ?? '') <= now;
}
