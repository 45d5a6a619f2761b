import { setTimeout as delay } from 'node:timers/promises';
import { type Call, describeCall, isWrite } from '../audit';
import { type Bench, COLD, WARM } from '../bench';
import type { Row } from '../report';
import { tally } from '../statistics';
import { repeat } from '../turns';

// Longer than any delay by which a controller batches its writes.
const TRAILING_MS = 3_000;
const SETTLED_SECONDS = 15;

function rowOf(measure: string, calls: readonly Call[], starts: number): Row {
  const kimo = calls.filter(isWrite).length / starts;
  return { measure, nodes: 'simulated', unit: '', kimo, detail: { starts, calls: tally(calls.map(describeCall)) } };
}

/** Counted by the API server, with the writes that it refused, and with those that follow the reply. */
export async function writes({ rig, teams, bare, options: { samples } }: Bench): Promise<Row[]> {
  const callsFor = async (template: string): Promise<{ calls: Call[]; names: string[] }> => {
    await delay(TRAILING_MS);
    const meter = rig.calls();
    const views = await repeat(samples, 1, async () => teams.start(await teams.newPlayer(), template));
    await delay(TRAILING_MS);
    await rig.calm();
    return { calls: await meter(), names: views.map(({ name }) => name) };
  };
  const cold = await callsFor(COLD);
  const before = bare.writes;
  await repeat(samples, 1, () => bare.create());
  const baseline = { value: (bare.writes - before) / samples, of: 'bare' };
  await bare.removeAll();

  await rig.resizePool(WARM, samples);
  await rig.untilPool(WARM, samples);
  const warm = await callsFor(WARM);
  await rig.resizePool(WARM, 0);
  // A child's name begins with its instance's.
  const isRefill = ({ name }: Call): boolean =>
    name.startsWith(`${WARM}-`) && !warm.names.some((claimed) => name.startsWith(claimed));
  const claims = warm.calls.filter((call) => !isRefill(call));
  return [
    { ...rowOf('API writes for a cold start', cold.calls, samples), baseline },
    rowOf('API writes for a claim', claims, samples),
    rowOf('API writes for its replacement', warm.calls.filter(isRefill), samples),
  ];
}

export async function settled({ rig, teams }: Bench): Promise<Row[]> {
  await delay(TRAILING_MS);
  await rig.calm();
  const [meter, cpu] = [rig.calls(), rig.cpu()];
  await delay(SETTLED_SECONDS * 1_000);
  const calls = await meter();
  return [
    {
      measure: `API calls in ${SETTLED_SECONDS} s, settled at ${teams.holdings.length} live`,
      nodes: 'simulated',
      unit: '',
      kimo: calls.length,
      target: { text: 'none', met: calls.length === 0 },
      detail: { calls: tally(calls.map(describeCall)), cpuSeconds: cpu() },
    },
  ];
}
