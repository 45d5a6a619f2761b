import { Refusal } from '@kimo/contracts';
import type { ExtensionPlan, LifetimeLimit } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';

const LIMIT_MESSAGES: Readonly<Record<LifetimeLimit['kind'], (time: string) => string>> = {
  roundEnd: (time) => `its round closes at ${time}.`,
  notAfter: (time) => `the scoring platform ends it at ${time}.`,
  maxLifetime: () => 'it has reached its maximum lifetime. Stop it and start a new one.',
};

const NO_CHANGE_MESSAGES = {
  notStarted: 'it has not started yet.',
  alwaysOn: 'it is always on.',
  noGain: 'it still has about as much time left as an extension gives. Try again later.',
} as const;

export function extensionRefusal(plan: Exclude<ExtensionPlan, { do: 'write' }>): Refusal {
  const cause =
    plan.do === 'refuse'
      ? LIMIT_MESSAGES[plan.limit.kind](toTimestamp(plan.limit.at))
      : NO_CHANGE_MESSAGES[plan.because];
  return new Refusal('lifetime_exhausted', `This instance cannot be extended, because ${cause}`);
}
