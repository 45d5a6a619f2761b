import { SERVICES } from '@kimo/stack';
import { describeCall, isWrite } from '../audit';
import type { Bench } from '../bench';
import { peakMib } from '../processes';
import type { Row } from '../report';
import { tally } from '../statistics';
import { timed } from '../turns';

// Its name tells the writes for a new start from those to anything older.
const NEWCOMER = 'newcomer';

/** Each service's peak, in MiB. */
export function peaks({ rig }: Bench): Record<string, number> {
  return Object.fromEntries(SERVICES.map((service) => [service, peakMib(rig.stack.replica(service).pid)]));
}

/** Kills each controller in turn, and asks for a cold start as its successor is launched. */
export async function restarts({ rig, teams }: Bench): Promise<Row[]> {
  const live = teams.holdings.length;
  await rig.challenge(NEWCOMER);
  await rig.calm();
  const meter = rig.calls();
  const servedAfterMs: Record<string, number> = {};
  for (const service of SERVICES.filter((name) => name.endsWith('-controller'))) {
    const [replica, player] = [rig.stack.replica(service), await teams.newPlayer()];
    await replica.kill();
    servedAfterMs[service] = await timed(() => Promise.all([replica.start(), teams.start(player, NEWCOMER)]));
    await rig.until(
      `${service} to look at everything`,
      async () => !/^kimo_queue_depth\S* [1-9]/m.test(await replica.metrics()),
    );
    await rig.calm();
  }
  const rewrites = (await meter()).filter(
    (call) => isWrite(call) && call.service !== 'gateway' && !call.name.startsWith(NEWCOMER),
  );
  const slowest = Math.max(...Object.values(servedAfterMs));
  return [
    {
      measure: `Restart to first start at ${live} live, slowest controller`,
      nodes: 'simulated',
      unit: 'ms',
      kimo: slowest,
      target: { text: 'at most 10,000 ms', met: slowest <= 10_000 },
      detail: servedAfterMs,
    },
    {
      measure: 'Writes to older objects after those restarts',
      nodes: 'simulated',
      unit: '',
      kimo: rewrites.length,
      target: { text: 'none', met: rewrites.length === 0 },
      detail: tally(rewrites.map(describeCall)),
    },
  ];
}
