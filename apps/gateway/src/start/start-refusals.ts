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

/** An instance that takes a place in a team's quota. */
export interface QuotaHolder {
  readonly name: string;
  /** Absent for a closed challenge, whose name must not be revealed. */
  readonly challenge?: string;
  /** Set for a teammate's own instance, which the caller cannot stop. */
  readonly teammate?: string;
}

export function quotaExceeded(quota: number, holders: readonly QuotaHolder[]): Refusal {
  const open = holders.filter(({ challenge }) => challenge !== undefined);
  const own = open.filter(({ teammate }) => teammate === undefined).map(({ challenge }) => challenge);
  const teammates = open.flatMap(({ challenge, teammate }) => (teammate ? `${challenge} (${teammate})` : []));
  const sentences = [
    `Your team may run ${quota} at a time.`,
    open.length < holders.length && `Challenges that are not open use ${holders.length - open.length} of these places.`,
    own.length > 0 && `Stop one of these first: ${own.join(', ')}.`,
    teammates.length > 0 && `${own.length > 0 ? 'Or ask' : 'Ask'} a teammate to stop theirs: ${teammates.join(', ')}.`,
    open.length === 0 && 'Ask the organisers.',
  ];
  return new Refusal('quota_exceeded', sentences.filter(Boolean).join(' '), {
    instances: open.map(({ name }) => name),
  });
}
