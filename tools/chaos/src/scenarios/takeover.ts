import type { Replica } from '@kimo/stack';
import { until, type World } from '@kimo/testing';
import { type Report, Trial } from '../trial';

type Figures = Record<'instancesByReplica' | 'passesByReplica' | 'afterSigkillMs' | 'afterSigtermMs', number[]>;

function logOf(replica: Replica): { instance?: string; phase?: string; replicas?: number }[] {
  const lines = replica.log().split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line) as object);
}

async function passesOf(replica: Replica): Promise<number> {
  return Number(/^kimo_reconciles_total\{loop="instance",result="success"\} (\d+)/m.exec(await replica.metrics())?.[1]);
}

/**
 * Three instance controllers share the starts. Then each is ended in turn, and its instances are extended: the
 * takeover is over when the others have recorded those extensions.
 */
export async function takeover(
  world: World,
  { instances, rounds }: { instances: number; rounds: number },
): Promise<Report<Figures>> {
  const { stack } = world;
  while (stack.replicas('instance-controller').length < 3) await stack.addReplica('instance-controller');
  const replicas = stack.replicas('instance-controller');
  const agreed = (): Promise<unknown> =>
    until(() => replicas.every((replica) => logOf(replica).findLast((line) => line.replicas)?.replicas === 3));
  await agreed();

  const trial = await Trial.begin(world, { shared: {} });
  const passesBefore = await Promise.all(replicas.map(passesOf));
  const players = Array.from({ length: instances }, (_, at) => trial.player(`sharer-${at}`));
  const owners = new Map(
    await Promise.all(
      players.map(async (player) => [(await player.start('shared')).view?.name ?? '', player] as const),
    ),
  );
  await Promise.all([...owners].map(([name, player]) => player.served(name)));
  const shares = replicas.map((replica) =>
    logOf(replica).flatMap(({ instance = '', phase }) =>
      phase === 'Running' && owners.has(instance) ? [instance] : [],
    ),
  );
  const passes = await Promise.all(replicas.map(passesOf));

  const timed = async (round: number, end: 'kill' | 'stop'): Promise<number> => {
    const [replica, share] = [replicas[round % 3] as Replica, shares[round % 3] ?? []];
    const began = Date.now();
    await replica[end]();
    await Promise.all(
      share.slice(0, 5).map(async (name) => {
        const { status } = (await owners.get(name)?.extend(name)) ?? {};
        if (status !== 200) throw new Error(`Extending ${name} gave ${status}.`);
        const isRecorded = async (): Promise<boolean> => {
          const instance = await world.instances.get(name);
          return instance?.status?.extendCount === (instance?.spec.extendCount ?? NaN);
        };
        await until(isRecorded, { intervalMs: 50 });
      }),
    );
    const took = Date.now() - began;
    await replica.start();
    await agreed();
    return took;
  };
  const [afterSigkillMs, afterSigtermMs] = [[] as number[], [] as number[]];
  for (let round = 0; round < rounds; round++) {
    afterSigkillMs.push(await timed(round, 'kill'));
    afterSigtermMs.push(await timed(round, 'stop'));
  }

  await Promise.all([...owners].map(([name, player]) => player.stop(name)));
  const figures = {
    instancesByReplica: shares.map(({ length }) => length),
    passesByReplica: passes.map((count, at) => count - (passesBefore[at] ?? 0)),
    afterSigkillMs,
    afterSigtermMs,
  };
  return { ...(await trial.end()), figures };
}
