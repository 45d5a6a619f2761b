import { DOCKER_CAPABILITIES } from '@kimo/domain';

/** Whether the solver wins when a container has only these exceptions. */
export type Trial = (exceptions: readonly string[]) => Promise<boolean>;

/** What a jail needs in place of `privileged`. */
export const JAIL_EXCEPTIONS: readonly string[] = ['unconfined', 'capability:SYS_ADMIN'];
const DOCKER_CAPABILITY_EXCEPTIONS = DOCKER_CAPABILITIES.map((name) => `capability:${name}`);

function without(list: readonly string[], removed: readonly string[]): string[] {
  return list.filter((each) => !removed.includes(each));
}

/** Takes away as many of `candidates` as the solver can do without. Trying them by halves needs few trials. */
async function removeUnneeded(
  kept: readonly string[],
  candidates: readonly string[],
  wins: Trial,
): Promise<readonly string[]> {
  if (candidates.length === 0) return kept;
  if (await wins(without(kept, candidates))) return without(kept, candidates);
  if (candidates.length === 1) return kept;
  const half = Math.ceil(candidates.length / 2);
  return removeUnneeded(await removeUnneeded(kept, candidates.slice(0, half), wins), candidates.slice(half), wins);
}

/** Replaces the docker profile with those of its parts that the solver needs, unless it needs them all. */
async function narrowDocker(kept: readonly string[], runsAsRoot: boolean, wins: Trial): Promise<readonly string[]> {
  // Root comes last, because it brings several capabilities and so lets the others go.
  const groups = [DOCKER_CAPABILITY_EXCEPTIONS, ['privilegeEscalation', 'writableRoot'], runsAsRoot ? ['root'] : []];
  const others = without(kept, ['docker']);
  if (await wins(others)) return others;
  const all = [...others, ...groups.flat()];
  let least: readonly string[] = all;
  for (const group of groups) least = await removeUnneeded(least, group, wins);
  return least.length < all.length ? least : kept;
}

/**
 * The least exceptions with which the solver wins, for a container that it wins against with `asked`. The result is
 * `asked`, or a list that has won a trial.
 */
export async function findLeastExceptions(
  asked: readonly string[],
  runsAsRoot: boolean,
  trial: Trial,
): Promise<readonly string[]> {
  const results = new Map<string, Promise<boolean>>();
  const wins: Trial = (exceptions) => {
    const key = exceptions.toSorted().join();
    const result = results.get(key) ?? trial(exceptions);
    results.set(key, result);
    return result;
  };
  if (await wins([])) return [];
  let kept = asked;
  if (kept.includes('privileged')) {
    const unprivileged = without(kept, ['privileged']);
    const jailed = [...new Set([...unprivileged, ...JAIL_EXCEPTIONS])];
    // A privileged container has everything anyway, so nothing else is worth taking from it.
    if (await wins(unprivileged)) kept = unprivileged;
    else if (await wins(jailed)) kept = jailed;
    else return asked;
  }
  kept = await removeUnneeded(kept, without(kept, ['docker']), wins);
  return kept.includes('docker') ? narrowDocker(kept, runsAsRoot, wins) : kept;
}
