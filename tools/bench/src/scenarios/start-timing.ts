// What the benchmarks of starts on real pods share. Each time runs from the request to the challenge's first response.
import { setTimeout as delay } from 'node:timers/promises';
import type { InstanceView } from '@kimo/contracts';
import { type BenchContext, countClaimedSpares, WARM_TEMPLATE } from '../context';
import { waitForFirstResponse } from '../http';
import { measureMs, runTimes } from '../timing';

// Concurrent starts are polled more slowly, because fast polling would take CPU from the pods.
export const POLL_MS = { alone: 10, together: 100 } as const;

/** kube-proxy syncs at most once a second. The wait outlasts that timer, and its jitter keeps starts out of step with it. */
export const waitForKubeProxy = (): Promise<void> => delay(1_200 + Math.random() * 500);

/** Connects to the node itself, so that the proxy from loopback is not part of the time. */
export function waitForInstance({ env }: BenchContext, { endpoints }: InstanceView, pollMs: number): Promise<void> {
  const { host, port } = new URL(endpoints[0]?.url ?? '');
  return waitForFirstResponse(`http://${env.cluster.nodeAddress}:${port}`, pollMs, { host });
}

export async function timeKimoStart(context: BenchContext, template: string, pollMs: number): Promise<number> {
  const player = await context.teams.newPlayer();
  return measureMs(async () => waitForInstance(context, await context.teams.start(player, template), pollMs));
}

export function timeBareStart({ bare }: BenchContext, pollMs: number): Promise<number> {
  return measureMs(async () => waitForFirstResponse((await bare.create()).url, pollMs));
}

/** Claims a full pool one spare after another, while the pool refills. Then stops all instances but the first. */
export async function timeWarmStarts(context: BenchContext): Promise<number[]> {
  const { teams, options } = context;
  const times = await runTimes(options.claims, 1, () => timeKimoStart(context, WARM_TEMPLATE, POLL_MS.alone));
  const names = teams.started.slice(-options.claims).map(({ view }) => view.name);
  if ((await countClaimedSpares(context, names)) < names.length) throw new Error('A start passed over a full pool.');
  await cleanUp(context, options.claims);
  return times;
}

export async function cleanUp({ env, teams, bare }: BenchContext, spares: number): Promise<void> {
  await Promise.all([teams.stopAllButOldest(1), bare.removeAll()]);
  await env.waitForPoolSize(WARM_TEMPLATE, spares);
  await env.waitUntil(
    'the pods to go',
    async () => (await env.pods.list({ metadataOnly: true })).length === 1 + spares,
  );
}
