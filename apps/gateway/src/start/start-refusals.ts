import { Refusal } from '@kimo/contracts';

export function retryableStartFailure(): Refusal {
  return new Refusal('cluster_unavailable', 'The start did not go through. Try again.', { retryAfterSeconds: 1 });
}

export function noCapacity(): Refusal {
  return new Refusal('no_capacity', 'This challenge is full right now. Try again in a few minutes.');
}

export function templateClosed(): Refusal {
  return new Refusal('not_found', 'This challenge is closed. Start it with preview: true.');
}

export function templatePaused(): Refusal {
  return new Refusal('template_paused', 'The organisers have paused this challenge. Try again later.');
}

export function proofOfWorkSpent(): Refusal {
  return new Refusal('pow_required', 'This proof of work has been used. Solve a new puzzle.');
}

/** An instance that was applied ahead of its round counts toward the quota, but its name would reveal the challenge. */
export function quotaExceeded(
  quota: number,
  live: readonly { name: string; template: string }[],
  isOpen: (template: string) => boolean,
): Refusal {
  const named = live.filter(({ template }) => isOpen(template));
  const sentences = [
    `Your team may run ${quota} at a time.`,
    named.length < live.length && `Challenges that are not open use ${live.length - named.length} of these places.`,
    named.length > 0
      ? `Stop one of these first: ${named.map(({ template }) => template).join(', ')}.`
      : 'Ask the organisers.',
  ];
  return new Refusal('quota_exceeded', sentences.filter(Boolean).join(' '), {
    instances: named.map(({ name }) => name),
  });
}
