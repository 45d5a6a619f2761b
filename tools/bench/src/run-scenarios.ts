import type { ProgressListener } from '@kimo/cluster';
import { prepareContext } from './context';
import { BenchEnvironment } from './environment';
import type { BenchOptions, Scenario } from './options';
import type { ResultRow } from './report';
import { withRouterContext } from './router-context';
import { measureClaimBurst } from './scenarios/claim-burst';
import { measureEventLog } from './scenarios/event-log';
import { growTo } from './scenarios/latency-at-scale';
import { measureReads } from './scenarios/reads';
import { measureColdBurst, measureSingleStarts } from './scenarios/real-starts';
import { measureRouterMemory } from './scenarios/router-memory';
import { measureRouterStarts } from './scenarios/router-starts';
import { measureRouterTraffic } from './scenarios/router-traffic';
import { measureLargeScale, measureSmallScale } from './scenarios/scale';
import { measureIdleCalls, measureWrites } from './scenarios/writes';

/**
 * Appends each row to `rows` as soon as it is measured, so that a run that fails half way keeps its earlier results.
 */
export async function runScenarios(options: BenchOptions, rows: ResultRow[], log: ProgressListener): Promise<void> {
  const wants = (...scenarios: Scenario[]): boolean => scenarios.some((name) => options.only.includes(name));
  const measure = async (name: Scenario, scenario: () => Promise<ResultRow[]>): Promise<void> => {
    if (!wants(name)) return;
    log(`Measuring: ${name}`);
    rows.push(...(await scenario()));
  };

  if (wants('start', 'burst'))
    await BenchEnvironment.use('real', log, async (env) => {
      const context = await prepareContext(env, options);
      await measure('start', () => measureSingleStarts(context));
      await measure('burst', () => measureColdBurst(context, { title: 'Cold start', maxRatio: 1.1 }));
    });

  if (wants('router-start', 'router-burst')) {
    const measureThroughRouter = async (env: BenchEnvironment): Promise<void> => {
      const context = await prepareContext(env, options);
      await measure('router-start', () => measureRouterStarts(context));
      await measure('router-burst', () => measureColdBurst(context, { title: 'Router: cold start', maxRatio: 1 }));
    };
    await BenchEnvironment.use('real', log, measureThroughRouter, { KIMO_EXPOSURE: 'router' });
  }

  await measure('router-traffic', () => withRouterContext(options, log, measureRouterTraffic));
  await measure('router-memory', () => withRouterContext(options, log, measureRouterMemory));

  // These scenarios share one cluster, and each scenario's instances stay for the scenarios after it.
  if (wants('writes', 'reads', 'rush', 'scale'))
    await BenchEnvironment.use('simulated', log, async (env) => {
      const context = await prepareContext(env, options);
      await measure('writes', () => measureWrites(context));
      if (wants('reads', 'scale')) {
        log(`Growing to ${options.small} instances`);
        await growTo(context, options.small);
      }
      await measure('reads', () => measureReads(context));
      const small = wants('scale') && (await measureSmallScale(context));
      await measure('rush', () => measureClaimBurst(context));
      if (small) {
        log(`Measuring: scale, at ${options.large} instances`);
        for await (const row of measureLargeScale(context, small)) rows.push(row);
      }
      await measure('writes', () => measureIdleCalls(context));
    });

  await measure('history', () =>
    BenchEnvironment.use('simulated', log, (env) => measureEventLog(env, options.kiloEvents)),
  );
}
