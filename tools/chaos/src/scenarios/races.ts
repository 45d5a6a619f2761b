import type { World } from '@kimo/testing';
import { peakWorkloads } from '../checker/moments';
import { type Report, Trial } from '../trial';

/** One team starts these templates all at once, through every gateway, round after round. */
export async function parallelStarts(
  world: World,
  { templates, starts, rounds }: { templates: number; starts: number; rounds: number },
): Promise<Report<Record<'instancesByRound' | 'createdByRound' | 'refusedByRound', number[]>>> {
  const names = Array.from({ length: templates }, (_, at) => `raced-${at}`);
  // The first has spares, so that warm claims race as well as cold starts.
  const trial = await Trial.begin(world, Object.fromEntries(names.map((name, at) => [name, at ? {} : { pool: 2 }])));
  const figures = { instancesByRound: [] as number[], createdByRound: [] as number[], refusedByRound: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    const player = trial.player(`racers-${round}`);
    const answers = await Promise.all(
      Array.from({ length: starts }, (_, at) => player.start(names[at % templates] ?? '')),
    );
    const given = [...new Set(answers.flatMap(({ view }) => view?.name ?? []))];
    figures.instancesByRound.push(given.length);
    figures.createdByRound.push(answers.filter(({ status }) => status === 201).length);
    figures.refusedByRound.push(answers.filter(({ status }) => status >= 300).length);
    await Promise.all(given.map((name) => player.served(name)));
    await Promise.all(given.map((name) => player.stop(name)));
  }
  return { ...(await trial.end()), figures };
}

/** Every team asks at once, and stops its instance as soon as it runs. */
export async function crowdedCap(
  world: World,
  { teams, cap }: { teams: number; cap: number },
): Promise<Report<Record<'served' | 'mostWorkloads' | 'lastQueuePosition', number>>> {
  const trial = await Trial.begin(world, { crowded: { cap } });
  const players = Array.from({ length: teams }, (_, at) => trial.player(`queuer-${at}`));
  const started = await Promise.all(players.map((player) => player.start('crowded')));
  const outcomes = await Promise.all(
    players.map(async (player, at) => {
      const name = started[at]?.view?.name;
      const view = name && (await player.served(name));
      if (name) await player.stop(name);
      return view;
    }),
  );
  const verdict = await trial.end();
  const positions = world.webhook.events.map(({ data }) => (data.template === 'crowded' && data.queuePosition) || 0);
  const figures = {
    served: outcomes.filter(Boolean).length,
    mostWorkloads: peakWorkloads(verdict.record.changes, 'crowded'),
    lastQueuePosition: Math.max(0, ...positions),
  };
  return { ...verdict, figures };
}
