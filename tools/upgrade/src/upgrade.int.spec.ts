import type { InstanceEvent } from '@kimo/backend';
import { restoreJetStream, snapshotJetStream } from '@kimo/bus';
import type { InstanceView, UndeliveredEvent } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import { type Replica, SERVICES } from '@kimo/stack';
import { eventually, until, useKimo } from '@kimo/testing';
import { readFixture, recordedReleases } from './fixture';
import { etcdSeedOf, snapshotObjects, type StoredObject } from './kubernetes-snapshot';
import { natsLoginOf } from './nats-login';
import { fetchAnswer, flagOf } from './reads';

/** By `Kind/name`. A pod's status belongs to the simulated node, which hands out addresses anew. */
function byName(objects: readonly StoredObject[]): Record<string, object> {
  return Object.fromEntries(
    objects.map(({ status, ...object }) => [
      `${object.kind}/${object.metadata.name}`,
      object.kind === 'Pod' || !status ? object : { ...object, status },
    ]),
  );
}

/** An event leaves its instance's status once it is in the event log, which a test of its own compares. */
function withoutOutbox(object: StoredObject): StoredObject {
  return object.kind === 'ChallengeInstance' ? { ...object, status: { ...object.status, events: undefined } } : object;
}

/** A later release may add fields. It may not drop or change a field, nor add or remove an object. */
function expectKept(actual: readonly StoredObject[], recorded: readonly StoredObject[]): void {
  const [now, then] = [byName(actual.map(withoutOutbox)), byName(recorded.map(withoutOutbox))];
  expect(Object.keys(now).sort()).toEqual(Object.keys(then).sort());
  for (const [name, object] of Object.entries(then)) expect({ [name]: now[name] }).toMatchObject({ [name]: object });
}

async function sumOfMetric(replica: Replica, series: RegExp): Promise<number> {
  const lines = (await replica.metrics()).split('\n').filter((line) => series.test(line));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** Waits until the controller's queue is empty, then restarts it. Stopping waits for the reconciles under way. */
async function reconcileOnceAndRestart(controller: Replica): Promise<void> {
  await until(() => sumOfMetric(controller, /^kimo_reconciles_total.*"success"/));
  await until(async () => (await sumOfMetric(controller, /^kimo_queue_depth/)) === 0);
  expect(await sumOfMetric(controller, /^kimo_reconciles_total.*"error"/)).toBe(0);
  await controller.restart();
}

describe.each(recordedReleases())('an upgrade from %s', (release) => {
  const fixture = readFixture(release, Date.now());
  const { objects, recording } = fixture;
  const world = useKimo({ replicas: 0, env: recording.settings, cluster: { etcdSeed: etcdSeedOf(objects) } });

  const instances = objects.filter(({ kind }) => kind === 'ChallengeInstance') as unknown as ChallengeInstance[];
  function recordedInstance(template: string, team: string): ChallengeInstance {
    const found = instances.find(({ spec }) => spec.templateRef === template && spec.team === team);
    if (!found) throw new Error(`The fixture has no instance of ${template} for ${team}.`);
    return found;
  }
  const viewOf = async (name: string): Promise<InstanceView> =>
    (await world.admin.get<InstanceView>(`/instances/${name}`)).body;

  let beforeServices: StoredObject[];

  beforeAll(async () => {
    const { stack } = world;
    await restoreJetStream(fixture, {
      admin: natsLoginOf(stack, 'backend-adapter'),
      publisher: natsLoginOf(stack, 'instance-controller'),
    });
    beforeServices = await snapshotObjects(world);
    await Promise.all(SERVICES.map((service) => stack.addReplica(service)));
    await Promise.all(
      stack
        .replicas()
        .filter(({ service }) => service.endsWith('-controller'))
        .map(reconcileOnceAndRestart),
    );
  });

  it("reads every stored field through today's CRDs", () => {
    expect(byName(beforeServices)).toEqual(byName(objects));
  });

  it('keeps every pod, Deployment, address, flag, spare, revision and ledger', async () => {
    expectKept(await snapshotObjects(world), objects);
  });

  it.each(fixture.reads)('gives the same answer to $read', async ({ read, answer }) => {
    expect(await fetchAnswer(world, read)).toMatchObject(answer as object);
  });

  it('delivers the events that were waiting and no others, and logs none again', async () => {
    const jetStream = (): ReturnType<typeof snapshotJetStream> =>
      snapshotJetStream(natsLoginOf(world.stack, 'backend-adapter'));
    const logged = fixture.messages.filter(({ stream }) => !stream.startsWith('KV_'));
    const { streams, messages } = await eventually(async () => {
      const snapshot = await jetStream();
      expect(snapshot.streams.flatMap(({ consumers }) => consumers)).toMatchObject([{ ackFloor: logged.length }]);
      return snapshot;
    });
    expect(recording.pendingEvents).not.toEqual([]);
    expect(world.webhook.deliveries.map(({ event }) => event.id)).toEqual(recording.pendingEvents);
    expect(messages.filter(({ stream }) => stream === logged[0]?.stream)).toEqual(logged);
    const inOutboxes = instances.flatMap(({ metadata, status }) =>
      (status?.events ?? []).map(({ sequence }) => `${metadata.uid}-${sequence}`),
    );
    expect(logged.map(({ data }) => (data as InstanceEvent).id)).toEqual(expect.arrayContaining(inOutboxes));
    expect(streams.map(({ config }) => config.name)).toEqual(
      expect.arrayContaining(fixture.streams.map(({ config }) => config.name)),
    );
  });

  it('resends an event that was set aside', async () => {
    const [entry] = (await world.admin.get<{ items: UndeliveredEvent[] }>('/admin/undelivered')).body.items;
    expect((await world.admin.post(`/admin/undelivered/${entry?.id}/resend`)).status).toBe(204);
    expect(world.webhook.events.at(-1)).toEqual(entry?.event);
  });

  it("counts old instances toward their team's quota", async () => {
    const reply = await world.as({ team: 'red' }).post('/instances', { template: 'edited' });
    expect(reply).toMatchObject({ status: 409, body: { code: 'quota_exceeded' } });
  });

  it('has still changed nothing, after a second start of the controllers', async () => {
    expectKept(await snapshotObjects(world), objects);
  });

  it('extends, resets and stops an old instance, whose events go on from the last recorded one', async () => {
    const red = world.as({ team: 'red' });
    const { metadata, status } = recordedInstance('web', 'red');
    const { name } = metadata;
    const [flag, pod] = [await flagOf(world, name), await world.podOf(name)];
    const eventArrived = (kind: string): Promise<boolean> => until(() => world.webhook.kindsOf(name).includes(kind));

    expect((await red.patch(`/instances/${name}/extend`)).status).toBe(200);
    await eventArrived('extended');
    expect((await red.post(`/instances/${name}/reset`)).status).toBeLessThan(300);
    await eventArrived('running');
    await eventually(async () =>
      expect(await viewOf(name)).toMatchObject({ phase: 'Running', endpoints: status?.endpoints }),
    );
    expect(await flagOf(world, name)).toBe(flag);
    expect((await world.podOf(name)).metadata.uid).not.toBe(pod.metadata.uid);
    expect((await red.delete(`/instances/${name}`)).status).toBe(204);
    await eventArrived('deleted');
    await eventually(async () => expect(await world.leftovers(name)).toEqual([]));

    const { items } = (await world.admin.get<{ items: InstanceEvent[] }>('/admin/history?team=red')).body;
    const history = items.filter(({ subject }) => subject === name);
    expect(history.map(({ data }) => data.sequence)).toEqual(history.map((_, index) => index + 1));
    expect(world.webhook.events.filter(({ subject }) => subject === name)).toEqual(
      history.slice(status?.events?.at(-1)?.sequence),
    );
  });

  it('marks an old instance outdated once a ConfigMap that it names changes', async () => {
    const { name } = recordedInstance('companions', 'red').metadata;
    expect((await viewOf(name)).outdated).toBe(false);
    await world.kubectl(['patch', 'configmap', 'site', '-p', '{"data":{"conf":"debug = on"}}']);
    await until(async () => (await viewOf(name)).outdated);
  });

  it('gives a freed slot to the instance that was queued', async () => {
    const queued = instances.find(({ status }) => status?.reason === 'AtCapacity')?.metadata.name ?? '';
    await world.admin.delete(`/instances/${recordedInstance('capped', 'red').metadata.name}`);
    await eventually(async () => expect(await viewOf(queued)).toMatchObject({ phase: 'Running' }));
  });

  it('hands an old spare to a new team, whose flag then verifies', async () => {
    const spares = instances.filter(({ metadata }) => metadata.labels?.[LABELS.spare]);
    const { name } = await world.as({ team: 'new' }).start('pooled');
    expect(spares.map(({ metadata }) => metadata.name)).toContain(name);
    const flag = await flagOf(world, name);
    await until(() => world.webhook.kindsOf(name).includes('running'));
    expect(await fetchAnswer(world, { api: 'verify-flag', template: 'pooled', team: 'new', flag })).toEqual({
      result: 'correct',
    });
  });
});
