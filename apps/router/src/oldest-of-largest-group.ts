/**
 * Chooses what to drop when a limit that all clients share is reached, so that a flood drops its own connections.
 * `items` are in order of age. Gives the oldest eighth of the largest group, so that the next choice is not due at once.
 */
export function oldestOfLargestGroup<T>(items: Iterable<T>, groupOf: (item: T) => unknown): T[] {
  const groups = new Map<unknown, T[]>();
  let largest: T[] = [];
  for (const item of items) {
    const key = groupOf(item);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    if (group.push(item) > largest.length) largest = group;
  }
  return largest.slice(0, Math.ceil(largest.length / 8));
}
