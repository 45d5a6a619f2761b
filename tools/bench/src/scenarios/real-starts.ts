import { setTimeout as delay } from 'node:timers/promises';
import { type Bench, COLD, countWarm, WARM } from '../bench';
import { firstReply } from '../http';
import type { Row } from '../report';
import { median, percentile } from '../statistics';
import { alternate, repeat, timed } from '../turns';

// Many pollers at the quick rate would take the processor from the pods that they wait for.
const POLL_MS = { alone: 10, together: 100 };

/** kube-proxy syncs at most once a second. This lets its timer run out, and keeps starts out of step with others. */
const rest = (): Promise<void> => delay(1_200 + Math.random() * 500);

async function throughKimo({ teams }: Bench, template: string, pollMs: number): Promise<number> {
  const player = await teams.newPlayer();
  return timed(async () => firstReply((await teams.start(player, template)).endpoints[0]?.url ?? '', pollMs));
}

function withoutKimo({ bare }: Bench, pollMs: number): Promise<number> {
  return timed(async () => firstReply((await bare.create()).url, pollMs));
}

async function clear({ rig, teams, bare }: Bench, spares: number): Promise<void> {
  await Promise.all([teams.stop(1), bare.removeAll()]);
  await rig.untilPool(WARM, spares);
  await rig.until('the pods to go', async () => (await rig.pods.list({ metadataOnly: true })).length === 1 + spares);
}

function coldRow(measure: string, kimo: number[], bare: number[], more: object = {}): Row {
  return {
    measure,
    nodes: 'real',
    unit: 'ms',
    kimo: median(kimo),
    baseline: { value: median(bare), of: 'bare' },
    target: { text: 'at most 1.10x', met: median(kimo) <= 1.1 * median(bare) },
    detail: { kimo, bare, ...more },
  };
}

/** One start at a time, from the request to the challenge's first reply. The pool refills during the warm ones. */
export async function start(bench: Bench): Promise<Row[]> {
  const { rig, teams, options } = bench;
  await rig.resizePool(WARM, options.claims);
  await rig.untilPool(WARM, options.claims);
  const alone = (task: () => Promise<number>) => async () => [await rest().then(task)];
  const turns = await alternate(options.samples, {
    bare: alone(() => withoutKimo(bench, POLL_MS.alone)),
    cold: alone(() => throughKimo(bench, COLD, POLL_MS.alone)),
    warm: async () => {
      const times = await repeat(options.claims, 1, () => throughKimo(bench, WARM, POLL_MS.alone));
      const names = teams.holdings.slice(-options.claims).map(({ view }) => view.name);
      if ((await countWarm(bench, names)) < names.length) throw new Error('A start passed over a full pool.');
      await clear(bench, options.claims);
      return times;
    },
  });
  await rig.resizePool(WARM, 0);
  await clear(bench, 0);
  const [bare, cold, warm] = [turns.bare.flat(), turns.cold.flat(), turns.warm.flat()];
  const common = { nodes: 'real', unit: 'ms' } as const;
  return [
    {
      measure: 'Warm start, median',
      ...common,
      kimo: median(warm),
      baseline: { value: median(bare), of: 'bare' },
      target: { text: 'at most 50 ms and 1/40', met: median(warm) <= Math.min(50, median(bare) / 40) },
      detail: { kimo: warm },
    },
    {
      measure: 'Warm start, p99',
      ...common,
      kimo: percentile(warm, 99),
      baseline: { value: percentile(bare, 99), of: 'bare' },
      target: { text: 'at most 250 ms', met: percentile(warm, 99) <= 250 },
    },
    coldRow('Cold start alone, median', cold, bare),
  ];
}

export async function burst(bench: Bench): Promise<Row[]> {
  const { burst: size, rounds } = bench.options;
  const together = (task: () => Promise<number>) => async () => {
    await rest();
    const cpu = bench.rig.cpu();
    const turn = { times: await repeat(size, size, task), cpuSeconds: cpu() };
    await clear(bench, 0);
    return turn;
  };
  const { kimo, bare } = await alternate(rounds, {
    kimo: together(() => throughKimo(bench, COLD, POLL_MS.together)),
    bare: together(() => withoutKimo(bench, POLL_MS.together)),
  });
  const timesOf = (turns: typeof kimo): number[] => turns.flatMap(({ times }) => times);
  const cpuSeconds = { kimo: kimo.map((turn) => turn.cpuSeconds), bare: bare.map((turn) => turn.cpuSeconds) };
  return [coldRow(`Cold start, ${size} at once, median`, timesOf(kimo), timesOf(bare), { cpuSeconds })];
}
