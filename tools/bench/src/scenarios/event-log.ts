import { randomUUID } from 'node:crypto';
import { type InstanceEvent, instanceEvent } from '@kimo/backend';
import type { ActivityReport, HistoryPage } from '@kimo/contracts';
import type { RecordedEvent } from '@kimo/crd';
import { newInstanceName } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { anInstance, connectToBus, EventPublisher } from '@kimo/testing';
import type { BenchEnvironment } from '../environment';
import { readPeakMemoryMib } from '../process-usage';
import type { ResultRow } from '../report';
import { median } from '../statistics';
import { measureMs, runTimes } from '../timing';

const TEAMS = 1_000;
const TEMPLATES = 40;
/** The events of this many instances are interleaved, as those of instances that are live at the same time are. */
const LIVE_AT_ONCE = 2_500;
const PUBLISHERS = 128;
const EVENT_LENGTH_MS = 48 * 3_600_000;
const SAMPLES = 20;
const LIFE = [
  { kind: 'creating', phase: 'Creating' },
  { kind: 'running', phase: 'Running' },
  { kind: 'expiring', phase: 'Expiring' },
  { kind: 'expired', phase: 'Expired', reason: 'TtlElapsed', message: 'Its time is up.' },
] as const;

const teamName = (index: number): string => `team-${index % TEAMS}`;
const randomBelow = (limit: number): number => Math.floor(Math.random() * limit);

/** The events of a made-up instance. Its names and times are random, so that they compress no better than real ones. */
function eventsOfInstance(index: number, requestedAt: number): InstanceEvent[] {
  const templateRef = `challenge-${randomBelow(TEMPLATES)}`;
  const name = newInstanceName(templateRef);
  const host = `${name}.ctf.example.org`;
  const url = `https://${host}`;
  const instance = anInstance({
    metadata: { name, uid: randomUUID(), creationTimestamp: toTimestamp(requestedAt) },
    spec: { templateRef, team: teamName(index), player: `player-${index % TEAMS}-${randomBelow(5)}` },
    status: { endpoints: [{ name: 'http', protocol: 'http', host, port: 443, url, connect: url }] },
  });
  const startedAt = requestedAt + 1_000 + randomBelow(4_000);
  const expiresAt = startedAt + 30 * 60_000;
  const times = [requestedAt, startedAt, expiresAt - 60_000, expiresAt];
  return LIFE.map((step, at) => {
    const lifetime = at > 0 && { startedAt: toTimestamp(startedAt), expiresAt: toTimestamp(expiresAt) };
    const time = toTimestamp((times[at] ?? 0) + randomBelow(200));
    const recorded: RecordedEvent = { ...step, ...lifetime, time, sequence: at + 1 };
    return instanceEvent(instance, recorded, { outdated: false });
  });
}

async function fillEventLog(env: BenchEnvironment, instances: number): Promise<void> {
  const publisher = new EventPublisher(env.stack);
  const began = Date.now() - EVENT_LENGTH_MS - 3_600_000;
  for (let first = 0; first < instances; first += LIVE_AT_ONCE) {
    const lives = Array.from({ length: Math.min(LIVE_AT_ONCE, instances - first) }, (_, at) => ({
      events: eventsOfInstance(first + at, began + Math.floor((EVENT_LENGTH_MS * (first + at)) / instances)),
      position: 0,
    }));
    for (let step = 0; step < LIFE.length; step++)
      await runTimes(lives.length, PUBLISHERS, async (at) => {
        const life = lives[at] as (typeof lives)[number];
        life.position = await publisher.append(life.events[step] as InstanceEvent, life.position);
      });
  }
  await publisher.close();
}

/** Moves the delivery consumer to the end of the log, as if the platform had taken every event over the two days. */
async function markAllDelivered(env: BenchEnvironment): Promise<void> {
  const bus = connectToBus(env.stack, 'backend-adapter');
  await env.waitUntil('NATS', () => bus.isConnected);
  const { consumers } = await bus.manager();
  const { stream_name, name, config } = await consumers.info('KIMO_EVENTS', 'delivery');
  await consumers.delete(stream_name, name);
  await consumers.add(stream_name, { ...config, deliver_policy: 'new' as typeof config.deliver_policy });
  await bus.onApplicationShutdown();
}

/** Times each request, and throws unless its answer is complete. */
function timeRequests<T>(
  env: BenchEnvironment,
  pathOf: (sample: number) => string,
  isComplete: (body: T) => boolean,
): Promise<number[]> {
  return runTimes(SAMPLES, 1, (sample) =>
    measureMs(async () => {
      const { status, body } = await env.admin.get<T>(pathOf(sample));
      if (status !== 200 || !isComplete(body))
        throw new Error(`${pathOf(sample)} answered ${status}, or was incomplete.`);
    }),
  );
}

function slowestRow(measure: string, samples: readonly number[], limitMs: number): ResultRow {
  const kimo = Math.max(...samples);
  const target = { text: `under ${limitMs.toLocaleString('en')} ms`, met: kimo < limitMs };
  return {
    measure: `${measure}, slowest of ${SAMPLES}`,
    nodes: 'simulated',
    unit: 'ms',
    kimo,
    target,
    detail: { median: median(samples), samples },
  };
}

/** Fills the event log with two days of a large event, restarts the adapter, and reads histories and charts. */
export async function measureEventLog(env: BenchEnvironment, thousandsOfEvents: number): Promise<ResultRow[]> {
  const instances = (thousandsOfEvents * 1_000) / LIFE.length;
  const size = `${(instances * LIFE.length).toLocaleString('en')} events`;
  const adapter = env.stack.replica('backend-adapter');
  await adapter.kill();
  env.log(`Storing ${size}`);
  await fillEventLog(env, instances);
  await markAllDelivered(env);

  env.log('Starting the adapter');
  await adapter.start();
  const indexMs = await measureMs(() =>
    env.waitUntil('the adapter to read the log', async () => (await env.admin.get('/admin/activity')).status === 200),
  );
  const teams = Math.min(TEAMS, instances);
  const pageSize = Math.min(1_000, LIFE.length * Math.floor(instances / teams));
  const history = await timeRequests<HistoryPage>(
    env,
    () => `/admin/history?team=${teamName(randomBelow(teams))}`,
    ({ items }) => items.length >= pageSize,
  );
  const charts = await timeRequests<ActivityReport>(
    env,
    () => '/admin/activity?window=168h',
    ({ starts }) => starts === instances,
  );
  const memory = readPeakMemoryMib(adapter.pid);
  return [
    slowestRow(`A history page of ${pageSize.toLocaleString('en')} out of ${size}`, history, 200),
    slowestRow(`The charts of ${size}`, charts, 1_000),
    { measure: `Adapter's restart to first chart of ${size}`, nodes: 'simulated', unit: 'ms', kimo: indexMs },
    {
      measure: `Adapter's peak memory with ${size}`,
      nodes: 'simulated',
      unit: 'MiB',
      kimo: memory,
      target: { text: 'under 350 MiB', met: memory < 350 },
    },
  ];
}
