/** The state of CTFd's event. Times are in epoch milliseconds, and absent where CTFd has none. */
export interface EventState {
  readonly startsAt?: number;
  readonly endsAt?: number;
  readonly isPaused?: boolean;
}

/** No route of CTFd's API gives a player these times, but every page sets them for its scripts, in `init`. */
export function parseEventTimes(page: string): EventState {
  const init = /\binit\s*=\s*\{.*/s.exec(page)?.[0] ?? '';
  const timeOf = (name: string): number | undefined => {
    const seconds = new RegExp(`['"]${name}['"]\\s*:\\s*"?(\\w*)`).exec(init)?.[1];
    return Number(seconds) * 1_000 || undefined;
  };
  return { startsAt: timeOf('start'), endsAt: timeOf('end') };
}

/** Why no player may start an instance now, or undefined while the event runs. */
export function whyEventIsClosed(
  { startsAt = 0, endsAt = Infinity, isPaused }: EventState,
  now: number,
): string | undefined {
  if (now < startsAt) return 'The event has not started yet.';
  if (now >= endsAt) return 'The event has ended.';
  return isPaused ? 'The event is paused.' : undefined;
}
