import { setTimeout as delay } from 'node:timers/promises';
import { until, type World } from '@kimo/testing';
import { type Report, Trial } from '../trial';

type Figures = Record<
  'endedDuringOutage' | 'slowestRemovalMs' | 'outageMs' | 'expiredEventsAfterwards' | 'lastEventAfterMs',
  number
>;

/** NATS stays down for `downMs`, and in any case until the workloads of all instances have expired. */
export async function natsOutage(
  world: World,
  { instances, ttlSeconds, downMs }: { instances: number; ttlSeconds: number; downMs: number },
): Promise<Report<Figures>> {
  const trial = await Trial.begin(world, { brief: {} }, `${ttlSeconds}s`);
  const { nats } = world.stack;
  const expired = (): number =>
    new Set(
      world.webhook.events.flatMap(({ id, type, data }) =>
        data.template === 'brief' && type.endsWith('.expired') ? [id] : [],
      ),
    ).size;

  // No ttl begins before the outage, however slow the machine: no pod starts without a fence.
  const fencers = world.stack.replicas('fence-controller');
  await Promise.all(fencers.map((replica) => replica.stop()));
  const started = await Promise.all(
    Array.from({ length: instances }, (_, at) => trial.player(`t${at}`).start('brief')),
  );
  await nats.kill();
  const downAt = Date.now();
  await Promise.all(fencers.map((replica) => replica.start()));

  const lateness = new Map<string, number>();
  await until(
    async () => {
      const [stored, ...children] = await Promise.all([
        world.instances.list(),
        ...[world.deployments, world.pods, world.services].map((api) => api.list({ metadataOnly: true })),
      ]);
      const withWorkload = new Set(children.flat().map(({ metadata }) => metadata.labels?.['kimo.io/instance']));
      for (const {
        metadata: { name },
        status,
      } of stored) {
        if (status?.phase === 'Expired' && !withWorkload.has(name) && !lateness.has(name))
          lateness.set(name, Date.now() - Date.parse(status.expiresAt ?? ''));
      }
      const held = new Set(stored.map(({ metadata }) => metadata.name));
      return started.every(({ view }) => view && (lateness.has(view.name) || !held.has(view.name)));
    },
    { timeoutMs: ttlSeconds * 1_000 + 90_000 },
  );
  await delay(Math.max(0, downAt + downMs - Date.now()));

  const before = expired();
  // One that has vanished took its events along, which is for the checker to report.
  const owed = (await world.instances.list()).length;
  await nats.start();
  const upAt = Date.now();
  await until(() => expired() >= owed);
  const figures = {
    endedDuringOutage: lateness.size,
    slowestRemovalMs: Math.max(...lateness.values()),
    outageMs: upAt - downAt,
    expiredEventsAfterwards: expired() - before,
    lastEventAfterMs: Date.now() - upAt,
  };
  return { ...(await trial.end()), figures };
}
