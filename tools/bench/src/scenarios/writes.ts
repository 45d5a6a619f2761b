import { setTimeout as delay } from 'node:timers/promises';
import { type ApiCall, describeCall, isWrite } from '../audit-log';
import { type BenchContext, COLD_TEMPLATE, WARM_TEMPLATE } from '../context';
import type { ResultRow } from '../report';
import { countOccurrences } from '../statistics';
import { runTimes } from '../timing';

// Longer than any delay by which a controller batches its writes.
const TRAILING_WRITES_MS = 3_000;
const SETTLED_SECONDS = 15;

function writesPerStartRow(measure: string, calls: readonly ApiCall[], starts: number): ResultRow {
  const kimo = calls.filter(isWrite).length / starts;
  return {
    measure,
    nodes: 'simulated',
    unit: '',
    kimo,
    detail: { starts, calls: countOccurrences(calls.map(describeCall)) },
  };
}

/** Counts writes in the audit log, including rejected writes and writes that follow the gateway's response. */
export async function measureWrites({ env, teams, bare, options: { samples } }: BenchContext): Promise<ResultRow[]> {
  const recordCallsOfStarts = async (template: string): Promise<{ calls: ApiCall[]; names: string[] }> => {
    await delay(TRAILING_WRITES_MS);
    const readApiCalls = env.startApiCallMeter();
    const views = await runTimes(samples, 1, async () => teams.start(await teams.newPlayer(), template));
    await delay(TRAILING_WRITES_MS);
    await env.waitUntilSettled();
    return { calls: await readApiCalls(), names: views.map(({ name }) => name) };
  };
  const cold = await recordCallsOfStarts(COLD_TEMPLATE);
  const before = bare.writes;
  await runTimes(samples, 1, () => bare.create());
  const baseline = { value: (bare.writes - before) / samples, of: 'bare' };
  await bare.removeAll();

  await env.resizePool(WARM_TEMPLATE, samples);
  await env.waitForPoolSize(WARM_TEMPLATE, samples);
  const warm = await recordCallsOfStarts(WARM_TEMPLATE);
  await env.resizePool(WARM_TEMPLATE, 0);
  // The name of a child object begins with its instance's name.
  const isRefill = ({ name }: ApiCall): boolean =>
    name.startsWith(`${WARM_TEMPLATE}-`) && !warm.names.some((claimed) => name.startsWith(claimed));
  const claims = warm.calls.filter((call) => !isRefill(call));
  const coldRow = writesPerStartRow('API writes for a cold start', cold.calls, samples);
  return [
    { ...coldRow, baseline, target: { text: 'at most 8', met: coldRow.kimo <= 8 } },
    writesPerStartRow('API writes for a claim', claims, samples),
    writesPerStartRow('API writes for its replacement', warm.calls.filter(isRefill), samples),
  ];
}

export async function measureIdleCalls({ env, teams }: BenchContext): Promise<ResultRow[]> {
  await delay(TRAILING_WRITES_MS);
  await env.waitUntilSettled();
  const [readApiCalls, readCpuSeconds] = [env.startApiCallMeter(), env.startCpuMeter()];
  await delay(SETTLED_SECONDS * 1_000);
  const calls = await readApiCalls();
  return [
    {
      measure: `API calls in ${SETTLED_SECONDS} s, settled at ${teams.started.length} live`,
      nodes: 'simulated',
      unit: '',
      kimo: calls.length,
      target: { text: 'none', met: calls.length === 0 },
      detail: { calls: countOccurrences(calls.map(describeCall)), cpuSeconds: readCpuSeconds() },
    },
  ];
}
