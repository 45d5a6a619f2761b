import type { KubeObject } from '@kimo/crd';
import * as kube from '@kimo/kube';
import { SERVICES } from '@kimo/stack';
import { describeCall, isWrite } from '../audit-log';
import type { BenchContext } from '../context';
import { readPeakMemoryMib } from '../process-usage';
import type { ResultRow } from '../report';
import { countOccurrences } from '../statistics';
import { measureMs } from '../timing';

// Starts use their own template, so that their writes can be told by name from writes to older objects.
const NEW_TEMPLATE = 'newcomer';

/** Each service's peak, in MiB. */
export function readPeakMemoryByService({ env }: BenchContext): Record<string, number> {
  return Object.fromEntries(SERVICES.map((service) => [service, readPeakMemoryMib(env.stack.replica(service).pid)]));
}

/** Times the lists that fill the instance controller's caches, with a client that keeps nothing. */
function measureListsMs({ env }: BenchContext): Promise<number> {
  const kinds = [kube.INSTANCES, kube.DEPLOYMENTS, kube.PODS, kube.SERVICES, kube.FENCES, kube.SECRETS];
  const readPages = async (kind: kube.ResourceType<KubeObject>): Promise<void> => {
    const pages = env.api(kind).pages({ metadataOnly: kind === kube.SECRETS });
    while (!(await pages.next()).done);
  };
  return measureMs(() => Promise.all(kinds.map(readPages)));
}

/** Kills each controller in turn, and times a cold start that is requested while the controller restarts. */
export async function measureRestarts(context: BenchContext): Promise<ResultRow[]> {
  const { env, teams } = context;
  const live = teams.started.length;
  await env.createTemplate(NEW_TEMPLATE);
  await env.waitUntilSettled();
  const listsMs = await measureListsMs(context);
  const readApiCalls = env.startApiCallMeter();
  const servedAfterMs: Record<string, number> = {};
  for (const service of SERVICES.filter((name) => name.endsWith('-controller'))) {
    const [replica, player] = [env.stack.replica(service), await teams.newPlayer()];
    await replica.kill();
    servedAfterMs[service] = await measureMs(() => Promise.all([replica.start(), teams.start(player, NEW_TEMPLATE)]));
    await env.waitUntil(
      `${service} to look at everything`,
      async () => !/^kimo_queue_depth\S* [1-9]/m.test(await replica.metrics()),
    );
    await env.waitUntilSettled();
  }
  const rewrites = (await readApiCalls()).filter(
    (call) => isWrite(call) && call.service !== 'gateway' && !call.name.startsWith(NEW_TEMPLATE),
  );
  const slowest = Math.max(...Object.values(servedAfterMs));
  return [
    {
      measure: `Restart to first start at ${live} live, slowest controller`,
      nodes: 'simulated',
      unit: 'ms',
      kimo: slowest,
      baseline: { value: listsMs, of: 'for the lists alone' },
      target: { text: 'at most 5,000 ms', met: slowest <= 5_000 },
      detail: servedAfterMs,
    },
    {
      measure: 'Writes to older objects after those restarts',
      nodes: 'simulated',
      unit: '',
      kimo: rewrites.length,
      target: { text: 'none', met: rewrites.length === 0 },
      detail: countOccurrences(rewrites.map(describeCall)),
    },
  ];
}
