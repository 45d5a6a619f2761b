import { claimableRevisionOf } from '@kimo/domain';
import { until, type World } from '@kimo/testing';
import { peakWorkloads } from '../checker/cluster-history';
import { type ScenarioReport, ScenarioRun } from '../scenario-run';

const POOL_SIZE = 2;

async function isPoolFull(world: World, template: string): Promise<boolean> {
  const instances = (await world.instances.list()).filter(({ spec }) => spec.templateRef === template);
  return instances.filter(claimableRevisionOf).length >= POOL_SIZE;
}

/** In each round, one team sends all its starts at once, spread over the templates and the gateways. */
export async function parallelStarts(
  world: World,
  { templates, starts, rounds }: { templates: number; starts: number; rounds: number },
): Promise<ScenarioReport<Record<'instancesByRound' | 'createdByRound' | 'refusedByRound', number[]>>> {
  const names = Array.from({ length: templates }, (_, index) => `raced-${index}`);
  // The first template has a pool, so that claims race as well as cold starts.
  const run = await ScenarioRun.begin(
    world,
    Object.fromEntries(names.map((name, index) => [name, index ? {} : { pool: POOL_SIZE }])),
  );
  const figures = { instancesByRound: [] as number[], createdByRound: [] as number[], refusedByRound: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    // With an empty pool the round would race cold starts only.
    await until(() => isPoolFull(world, names[0] ?? ''));
    const player = run.player(`racers-${round}`);
    const responses = await Promise.all(
      Array.from({ length: starts }, (_, index) => player.start(names[index % templates] ?? '')),
    );
    const instanceNames = [...new Set(responses.flatMap(({ view }) => view?.name ?? []))];
    figures.instancesByRound.push(instanceNames.length);
    figures.createdByRound.push(responses.filter(({ status }) => status === 201).length);
    figures.refusedByRound.push(responses.filter(({ status }) => status >= 300).length);
    await Promise.all(instanceNames.map((name) => player.waitUntilRunning(name)));
    await Promise.all(instanceNames.map((name) => player.stop(name)));
  }
  return { ...(await run.finish()), figures };
}

/** Every team starts the same capped template at once, and stops its instance as soon as the instance runs. */
export async function startsAboveCap(
  world: World,
  { teams, cap }: { teams: number; cap: number },
): Promise<ScenarioReport<Record<'served' | 'mostWorkloads' | 'lastQueuePosition', number>>> {
  const run = await ScenarioRun.begin(world, { crowded: { cap } });
  const players = Array.from({ length: teams }, (_, index) => run.player(`queuer-${index}`));
  const started = await Promise.all(players.map((player) => player.start('crowded')));
  const outcomes = await Promise.all(
    players.map(async (player, index) => {
      const name = started[index]?.view?.name;
      const view = name && (await player.waitUntilRunning(name));
      if (name) await player.stop(name);
      return view;
    }),
  );
  const checked = await run.finish();
  const positions = world.webhook.events.map(({ data }) => (data.template === 'crowded' && data.queuePosition) || 0);
  const figures = {
    served: outcomes.filter(Boolean).length,
    mostWorkloads: peakWorkloads(checked.record.changes, 'crowded'),
    lastQueuePosition: Math.max(0, ...positions),
  };
  return { ...checked, figures };
}
