import { describeCall } from '../audit';
import { type Bench, countWarm, WARM } from '../bench';
import type { Row } from '../report';
import { median, percentile, sum, tally } from '../statistics';
import { alternate, repeat, timed } from '../turns';
import { directClaims } from './direct-claims';

interface Turn {
  readonly perSecond: number;
  /** Teams that got a spare, and that the platform heard of. */
  readonly served?: number;
  readonly [detail: string]: unknown;
}

async function throughKimo(bench: Bench): Promise<Turn> {
  const { rig, teams, options } = bench;
  const players = await repeat(options.teams, 1, () => teams.newPlayer());
  const [cpu, calls, heardBefore] = [rig.cpu(), rig.calls(), rig.webhook.deliveries.length];
  const began = performance.now();
  const replies = await Promise.all(
    players.map(async (player) => ({ ...(await teams.ask(player, WARM)), ms: performance.now() - began })),
  );
  const times = replies.map(({ ms }) => ms);
  const cpuSeconds = cpu();
  const names = [...new Set(replies.flatMap(({ view }) => (view?.phase === 'Running' ? [view.name] : [])))];
  const toldAfterMs = await timed(() =>
    rig.until('the platform to hear of every claim', () => {
      const heard = new Set(rig.webhook.deliveries.slice(heardBefore).map(({ event }) => event.subject));
      return names.every((name) => heard.has(name));
    }),
  );
  return {
    perSecond: (names.length * 1_000) / percentile(times, 100),
    statuses: tally(replies.map(({ status }) => String(status))),
    firstMs: percentile(times, 0),
    medianMs: median(times),
    toldAfterMs,
    cpuSeconds,
    calls: tally((await calls()).map(describeCall)),
    served: await countWarm(bench, names),
  };
}

/** Every team asks in the same instant, each on a new connection. The instances stay, and count toward `scale`. */
export async function rush(bench: Bench): Promise<Row[]> {
  const { rig, options } = bench;
  await rig.resizePool(WARM, options.teams);
  const onFullPool = (task: () => Promise<Turn>) => async () => {
    await rig.untilPool(WARM, options.teams);
    await rig.calm();
    const turn = await task();
    rig.say(`  ${turn.served === undefined ? 'API server' : 'KIMO'}: ${Math.round(turn.perSecond)} claims/s`);
    return turn;
  };
  const { kimo, direct } = await alternate(options.rounds, {
    direct: onFullPool(async () => ({ perSecond: await directClaims(bench, options.teams) })),
    kimo: onFullPool(() => throughKimo(bench)),
  });
  await rig.resizePool(WARM, 0);
  const [rate = 0, allowed = 0] = [kimo, direct].map((turns) => median(turns.map(({ perSecond }) => perSecond)));
  const unserved = sum(kimo.map(({ served = 0 }) => options.teams - served));
  return [
    {
      measure: `Claims, ${options.teams} teams at once`,
      nodes: 'simulated',
      unit: '/s',
      kimo: rate,
      baseline: { value: allowed, of: 'API server' },
      target: { text: 'at least 100/s, or 0.70x', met: rate >= Math.min(100, 0.7 * allowed) },
      detail: { kimo, direct },
    },
    {
      measure: 'Teams that got an error or no spare',
      nodes: 'simulated',
      unit: '',
      kimo: unserved,
      target: { text: 'none', met: unserved === 0 },
    },
  ];
}
