import { type BenchContext, COLD_TEMPLATE, WARM_TEMPLATE } from '../context';
import type { ResultRow } from '../report';
import { median, percentile } from '../statistics';
import { runInterleaved, runTimes } from '../timing';
import { cleanUp, POLL_MS, timeBareStart, timeKimoStart, timeWarmStarts, waitForKubeProxy } from './start-timing';

function coldStartRow(
  measure: string,
  kimo: number[],
  bare: number[],
  maxRatio: number,
  extraDetail: object = {},
): ResultRow {
  return {
    measure,
    nodes: 'real',
    unit: 'ms',
    kimo: median(kimo),
    baseline: { value: median(bare), of: 'bare' },
    target: { text: `at most ${maxRatio.toFixed(2)}x`, met: median(kimo) <= maxRatio * median(bare) },
    detail: { kimo, bare, ...extraDetail },
  };
}

/**
 * Times one start at a time, from the request to the challenge's first response. The pool refills during warm starts.
 */
export async function measureSingleStarts(context: BenchContext): Promise<ResultRow[]> {
  const { env, options } = context;
  await env.resizePool(WARM_TEMPLATE, options.claims);
  await env.waitForPoolSize(WARM_TEMPLATE, options.claims);
  const alone = (task: () => Promise<number>) => async () => [await waitForKubeProxy().then(task)];
  const results = await runInterleaved(options.samples, {
    bare: alone(() => timeBareStart(context, POLL_MS.alone)),
    cold: alone(() => timeKimoStart(context, COLD_TEMPLATE, POLL_MS.alone)),
    warm: () => timeWarmStarts(context),
  });
  await env.resizePool(WARM_TEMPLATE, 0);
  await cleanUp(context, 0);
  const [bare, cold, warm] = [results.bare.flat(), results.cold.flat(), results.warm.flat()];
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
    coldStartRow('Cold start alone, median', cold, bare, 1.1),
  ];
}

export async function measureColdBurst(
  context: BenchContext,
  { title, maxRatio }: { title: string; maxRatio: number },
): Promise<ResultRow[]> {
  const { burst: size, rounds } = context.options;
  const together = (task: () => Promise<number>) => async () => {
    await waitForKubeProxy();
    const readCpuSeconds = context.env.startCpuMeter();
    const result = { times: await runTimes(size, size, task), cpuSeconds: readCpuSeconds() };
    await cleanUp(context, 0);
    return result;
  };
  const { kimo, bare } = await runInterleaved(rounds, {
    kimo: together(() => timeKimoStart(context, COLD_TEMPLATE, POLL_MS.together)),
    bare: together(() => timeBareStart(context, POLL_MS.together)),
  });
  const timesOf = (results: typeof kimo): number[] => results.flatMap(({ times }) => times);
  const cpuSeconds = { kimo: kimo.map((result) => result.cpuSeconds), bare: bare.map((result) => result.cpuSeconds) };
  return [coldStartRow(`${title}, ${size} at once, median`, timesOf(kimo), timesOf(bare), maxRatio, { cpuSeconds })];
}
