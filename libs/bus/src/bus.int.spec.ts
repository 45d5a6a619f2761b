import { Test, type TestingModule } from '@nestjs/testing';
import { ErrorCode, type Msg } from 'nats';
import { Unavailable } from '@kimo/backend';
import { type Nats, startNats } from '@kimo/cluster';
import { Refusal } from '@kimo/contracts';
import { CoreModule, EnvReader, HealthChecks, Logger, ServiceConfig } from '@kimo/service';
import { anEvent, scratchDir, until } from '@kimo/testing';
import {
  BusClient,
  BusConfig,
  BusConnection,
  BusModule,
  BusServer,
  EventLog,
  EventLogConfig,
  JetStreamConfig,
  JetStreamProvisionerModule,
  KeyValueBuckets,
} from './index';

describe('the bus, on a real NATS', () => {
  const health = Object.assign(new HealthChecks(), { phase: 'serving' });
  let nats: Nats, app: TestingModule;
  let bus: BusConnection, client: BusClient, server: BusServer, buckets: KeyValueBuckets;
  const ready = (): Promise<boolean> => until(() => health.whyNotReady().length === 0);

  beforeAll(async () => {
    nats = await startNats({ dir: scratchDir() });
    const env = new EnvReader({ KIMO_NATS_URL: nats.url, KUBECONFIG: 'unused' });
    const config = Object.assign(new ServiceConfig('test', env), {
      bus: new BusConfig(env),
      eventLog: new EventLogConfig(env),
      jetStream: new JetStreamConfig(env),
    });
    app = await Test.createTestingModule({
      imports: [CoreModule.forRoot(config, new Logger('test', 'error'), health), BusModule, JetStreamProvisionerModule],
    }).compile();
    bus = app.get(BusConnection);
    client = app.get(BusClient);
    server = app.get(BusServer);
    buckets = app.get(KeyValueBuckets);
    server.addHandler('kimo.adapter.resend', async ({ id }: { id: string }) => {
      if (id === 'known') return null;
      throw id === 'crash' ? new TypeError('internals') : new Refusal('not_found', 'No such event.');
    });
    server.listen(() => undefined);
    await app.init();
    await ready();
  });

  afterAll(async () => {
    await server.close();
    await app.close();
    await nats.stop();
  });

  it('carries a response or a refusal, and calls anything else an outage', async () => {
    const resend = (id: string): Promise<null> => client.request('kimo.adapter.resend', { id });
    expect(await resend('known')).toBeNull();
    await expect(resend('other')).rejects.toMatchObject({ code: 'not_found', message: 'No such event.' });
    await expect(resend('crash')).rejects.toMatchObject({
      code: 'backend_unavailable',
      message: expect.not.stringContaining('internals'),
    });
    await expect(client.request('kimo.adapter.undelivered', {})).rejects.toBeInstanceOf(Unavailable);
  });

  it('stores an event once, however many publishers race', async () => {
    const event = anEvent('web-1');
    const positions = await Promise.all([1, 2, 3].map(() => client.append({ event, after: 0 })));
    expect(positions.filter(Boolean)).toHaveLength(1);
    expect(await app.get(EventLog).range()).toMatchObject({ count: 1 });
    expect((await app.get(EventLog).firstAfter(0))?.event).toEqual(event);
  });

  it('swaps a value only at the revision that was read', async () => {
    expect(await buckets.cursors.swap('a', { done: 1 }, 0)).toBe(true);
    expect(await buckets.cursors.swap('a', { done: 9 }, 0)).toBe(false);
    expect((await buckets.cursors.get('a'))?.value).toEqual({ done: 1 });
  });

  it.each(['', '*', 'a.>', 'a b', 'é'])('finds nothing under the key %j', async (key) => {
    expect(await buckets.cursors.get(key)).toBeUndefined();
  });

  it('fails at once during an outage, and has lost nothing after it', async () => {
    await buckets.cursors.put('b', { done: 4 });
    await nats.kill();
    await until(() => !bus.isConnected);
    await expect(buckets.cursors.get('b')).rejects.toBeInstanceOf(Unavailable);
    await nats.start();
    await ready();
    expect((await buckets.cursors.get('b'))?.value).toEqual({ done: 4 });
    expect(await client.request('kimo.adapter.resend', { id: 'known' })).toBeNull();
  });

  it('answers a request that is on its way when the server stops, and takes no later one', async () => {
    const send = (): Promise<Msg> =>
      bus.connection.request('kimo.adapter.resend', '{"id":"known"}', { timeout: 8_000 });
    const [reply] = await Promise.all([send(), server.close()]);
    expect(reply.json()).toEqual({ value: null });
    await expect(send()).rejects.toMatchObject({ code: ErrorCode.NoResponders });
  });
});
