import { setTimeout as delay } from 'node:timers/promises';
import { type Bench, COLD, WARM } from '../bench';
import type { Row } from '../report';
import { median } from '../statistics';
import type { Holding } from '../teams';
import { alternate, repeat, timed } from '../turns';
import { readersOf, warmUpReads } from './reads';

const FILL_AT_ONCE = 50;
const READ_SAMPLES = 2_000;
// Lets what follows one start finish before the next.
const GAP_MS = 250;

export interface Speeds {
  readonly live: number;
  readonly cold: readonly number[];
  readonly bare: readonly number[];
  readonly warm: readonly number[];
  readonly read: readonly number[];
  readonly cpuSeconds: Readonly<Record<string, number>>;
}

/** Cold starts through the gateway, until this many instances are live. */
export async function growTo({ rig, teams }: Bench, live: number): Promise<object> {
  const starts = Math.max(0, live - teams.holdings.length);
  const cpu = rig.cpu();
  const ms = await timed(async () => {
    await repeat(starts, FILL_AT_ONCE, async () => teams.start(await teams.newPlayer(), COLD));
    await rig.calm();
  });
  return { starts, ms, cpuSeconds: cpu() };
}

/** One thing at a time. Simulated pods answer nobody, so a start ends at Running, and a bare one at Ready. */
export async function speeds(bench: Bench): Promise<Speeds> {
  const { rig, teams, bare, options } = bench;
  const live = teams.holdings.length;
  await rig.resizePool(WARM, options.samples);
  await rig.untilPool(WARM, options.samples);
  await rig.calm();
  const startOf = (template: string) => async () => {
    const player = await delay(GAP_MS).then(() => teams.newPlayer());
    return timed(() => teams.start(player, template));
  };
  const cpu = rig.cpu();
  const starts = await bare.watching((start) =>
    alternate(options.samples * 2, {
      cold: startOf(COLD),
      bare: () => delay(GAP_MS).then(() => timed(start)),
      warm: startOf(WARM),
    }),
  );
  const cpuSeconds = cpu();
  await bare.removeAll();
  await warmUpReads(bench);
  await rig.calm();
  const readers = readersOf(bench);
  const read = await repeat(READ_SAMPLES, 1, (at) => timed(() => teams.read(readers[at % readers.length] as Holding)));
  return { live, ...starts, read, cpuSeconds };
}

export function slowdown(small: Speeds, large: Speeds): Row[] {
  const row = (what: string, kind: 'cold' | 'bare' | 'warm' | 'read'): Row => {
    const [before, after] = [median(small[kind]), median(large[kind])];
    return {
      measure: `${what} at ${large.live} live, median`,
      nodes: 'simulated',
      unit: 'ms',
      kimo: after,
      baseline: { value: before, of: `at ${small.live}` },
      ...(kind !== 'bare' && { target: { text: 'at most 1.5x', met: after <= 1.5 * before } }),
      ...(kind !== 'read' && { detail: { small: small[kind], large: large[kind] } }),
      ...(kind === 'cold' && {
        detail: {
          small: small.cold,
          large: large.cold,
          cpuSeconds: { small: small.cpuSeconds, large: large.cpuSeconds },
        },
      }),
    };
  };
  return [
    row('Read', 'read'),
    row('Warm start', 'warm'),
    row('Cold start', 'cold'),
    row('The same without KIMO', 'bare'),
  ];
}
