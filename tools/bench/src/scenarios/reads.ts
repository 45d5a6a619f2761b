import type { Bench } from '../bench';
import type { Row } from '../report';
import { median } from '../statistics';
import type { Holding } from '../teams';
import { alternate, repeat, timed } from '../turns';

const CONNECTIONS = 32;

/** Reads a second, as the teams take turns to ask for their own instances. */
async function rate(
  readers: readonly Holding[],
  seconds: number,
  read: (holding: Holding) => Promise<unknown>,
): Promise<number> {
  const end = performance.now() + seconds * 1_000;
  let count = 0;
  const keepReading = async (): Promise<void> => {
    while (performance.now() < end) await read(readers[count++ % readers.length] as Holding);
  };
  const ms = await timed(() => repeat(CONNECTIONS, CONNECTIONS, keepReading));
  return (count * 1_000) / ms;
}

/** The same number of teams whatever the number of instances, so that only the size of the cache differs. */
export function readersOf({ teams: { holdings }, options }: Bench): Holding[] {
  const count = Math.min(options.small, holdings.length);
  return Array.from({ length: count }, (_, at) => holdings[Math.floor((at * holdings.length) / count)] as Holding);
}

export async function warmUpReads(bench: Bench): Promise<void> {
  await rate(readersOf(bench), bench.options.seconds, (holding) => bench.teams.read(holding));
}

export async function reads(bench: Bench): Promise<Row[]> {
  const { rig, teams, options } = bench;
  const readers = readersOf(bench);
  await warmUpReads(bench);
  const meter = rig.calls();
  const { kimo, direct } = await alternate(options.rounds, {
    kimo: () => rate(readers, options.seconds, (holding) => teams.read(holding)),
    direct: () => rate(readers, options.seconds, ({ view }) => rig.instances.get(view.name)),
  });
  const calls = (await meter()).filter(({ service }) => service === 'gateway').length;
  return [
    {
      measure: `Status reads by ${readers.length} teams, one gateway`,
      nodes: 'simulated',
      unit: '/s',
      kimo: median(kimo),
      baseline: { value: median(direct), of: 'API server' },
      target: { text: 'at least 3,000/s', met: median(kimo) >= 3_000 },
      detail: { kimo, direct },
    },
    {
      measure: 'API calls for those reads',
      nodes: 'simulated',
      unit: '',
      kimo: calls,
      target: { text: 'none', met: calls === 0 },
    },
  ];
}
