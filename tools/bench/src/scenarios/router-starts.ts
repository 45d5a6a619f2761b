import { LABELS } from '@kimo/domain';
import { type BenchContext, COLD_TEMPLATE, WARM_TEMPLATE } from '../context';
import type { ResultRow } from '../report';
import { mean, median } from '../statistics';
import { measureMs, runInterleaved, runTimes } from '../timing';
import {
  cleanUp,
  POLL_MS,
  timeBareStart,
  timeKimoStart,
  timeWarmStarts,
  waitForInstance,
  waitForKubeProxy,
} from './start-timing';

const SLEEPING_TEMPLATE = 'sleeping';
const IDLE_TIMEOUT = '5s';
const WARM_TURNS = 3;

/** Connects as soon as there is an address, as the baseline does. The router holds the connection until the pod answers. */
async function timeStartWithEarlyConnect(context: BenchContext): Promise<number> {
  const player = await context.teams.newPlayer();
  return measureMs(async () =>
    waitForInstance(context, await context.teams.startUntilAddressed(player, COLD_TEMPLATE), POLL_MS.together),
  );
}

async function timeWakes(context: BenchContext): Promise<number[]> {
  const { env, teams, options } = context;
  await env.createTemplate(SLEEPING_TEMPLATE, { idleTimeout: IDLE_TIMEOUT });
  const views = await runTimes(options.samples, 4, async () => teams.start(await teams.newPlayer(), SLEEPING_TEMPLATE));
  const selector = { labelSelector: `${LABELS.challenge}=${SLEEPING_TEMPLATE}`, metadataOnly: true };
  await env.waitUntil('the instances to sleep', async () => (await env.pods.list(selector)).length === 0);
  const times: number[] = [];
  for (const view of views) {
    await waitForKubeProxy();
    // The router holds the first connection, so further attempts would only add load.
    times.push(await measureMs(() => waitForInstance(context, view, POLL_MS.together)));
  }
  await cleanUp(context, 0);
  return times;
}

/** Times one start at a time through the router. Means are compared, because kube-proxy's timer splits bare starts in two. */
export async function measureRouterStarts(context: BenchContext): Promise<ResultRow[]> {
  const { env, options } = context;
  const { bare, cold } = await runInterleaved(2 * options.samples, {
    bare: () => waitForKubeProxy().then(() => timeBareStart(context, POLL_MS.alone)),
    cold: () => waitForKubeProxy().then(() => timeStartWithEarlyConnect(context)),
  });
  const afterRunning = await runTimes(options.samples, 1, () =>
    waitForKubeProxy().then(() => timeKimoStart(context, COLD_TEMPLATE, POLL_MS.alone)),
  );
  await cleanUp(context, 0);
  const wakes = await timeWakes(context);
  await env.resizePool(WARM_TEMPLATE, options.claims);
  await env.waitForPoolSize(WARM_TEMPLATE, options.claims);
  const warm = (await runTimes(WARM_TURNS, 1, () => timeWarmStarts(context))).flat();
  await env.resizePool(WARM_TEMPLATE, 0);
  await cleanUp(context, 0);
  const common = { nodes: 'real', unit: 'ms' } as const;
  return [
    {
      measure: 'Router: cold start alone, mean',
      ...common,
      kimo: mean(cold),
      baseline: { value: mean(bare), of: 'bare' },
      target: { text: 'at most 0.75x', met: mean(cold) <= 0.75 * mean(bare) },
      detail: { kimo: cold, bare },
    },
    {
      measure: 'Router: the same, connecting once it is Running',
      ...common,
      kimo: mean(afterRunning),
      baseline: { value: mean(bare), of: 'bare' },
      detail: { kimo: afterRunning },
    },
    {
      measure: 'Router: wake, mean',
      ...common,
      kimo: mean(wakes),
      baseline: { value: mean(cold), of: 'cold start' },
      target: { text: 'at most 1.00x', met: mean(wakes) <= mean(cold) },
      detail: { kimo: wakes },
    },
    {
      measure: 'Router: warm start, median',
      ...common,
      kimo: median(warm),
      target: { text: 'at most 50 ms', met: median(warm) <= 50 },
      detail: { kimo: warm },
    },
  ];
}
