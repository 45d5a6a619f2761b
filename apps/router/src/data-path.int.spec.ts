import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { Test, type TestingModule } from '@nestjs/testing';
import { type Certificate, freePort, selfSignedCertificate } from '@kimo/cluster';
import { isRouterError, ROUTER_TICKET_PROMPT, ROUTER_TICKET_UNAVAILABLE, ROUTER_TICKET_UNKNOWN } from '@kimo/domain';
import { Clock, CoreModule, EnvReader, Logger } from '@kimo/service';
import {
  eventually,
  LaggingApiProxy,
  LOOPBACK_DOMAIN,
  type LoopbackInstance,
  type LoopbackInstanceOptions,
  LoopbackInstances,
  RawConnection,
  until,
  useKimo,
} from '@kimo/testing';
import { UnroutedClients } from './accept/unrouted-clients';
import { type ByteCounts, type ConnectionInfo, ConnectionObservers } from './connection-observer';
import { DataPathModule } from './data-path.module';
import { LIMITS } from './limits';
import { accepted, dropped, type DropReason, relayedBytes } from './metrics';
import { Connections } from './relay/connections.service';
import { RouteTable } from './route-table';
import { type ListenerName, RouterConfig } from './router.config';
import { MAX_AGE_MS } from './targets/cache-verifier.service';
import { WatchFreshness } from './targets/watch-freshness.service';

const TRUSTED_PROXY = '127.0.0.2';
const MAX_PER_INSTANCE = 300;
const ALL_BYTES = Buffer.from([...Array(256).keys()]).toString('latin1');

const kimo = useKimo({ replicas: 0 });
const ports = {} as Record<ListenerName, number>;
const observed: (ConnectionInfo & { tapped: string[]; counts?: ByteCounts })[] = [];
let skippedMs = 0;
let app: TestingModule, api: LaggingApiProxy, instances: LoopbackInstances, certificate: Certificate;
let cleanups: (() => unknown)[] = [];

const clock: Clock = { now: () => Date.now() + skippedMs };
const certificateFile = (part: keyof Certificate): string => join(kimo.stack.dir, `router.${part}`);
const request = (host: string): string => `GET / HTTP/1.1\r\nHost: ${host}\r\n\r\n`;
const echo = (socket: Socket): void => void socket.pipe(socket);
const answer = (text: string) => (socket: Socket) => void socket.resume().end(text);

function writeCertificate(parts: Partial<Certificate>): void {
  for (const part of ['cert', 'key'] as const) if (parts[part]) writeFileSync(certificateFile(part), parts[part]);
}

function tracked(connection: RawConnection): RawConnection {
  cleanups.push(() => connection.socket.destroy());
  return connection;
}

const open = (listener: ListenerName, from?: string): RawConnection =>
  tracked(RawConnection.open(ports[listener], from));
const openTls = (servername: string, options = {}): RawConnection =>
  tracked(RawConnection.openTls(ports.https, { servername, ca: certificate.cert, ...options }));
const get = (host: string): Promise<string> => open('http').finish(request(host));

async function listen(
  at: { containerPort: number },
  onConnection: (socket: Socket) => void,
): Promise<() => Promise<void>> {
  const stop = await instances.listen(at, onConnection);
  cleanups.push(stop);
  return stop;
}

/** Listens as a load balancer before the HTTPS port, and gives the port. */
async function listenAsLoadBalancer(onConnection: (socket: Socket) => void): Promise<number> {
  const containerPort = await freePort();
  await listen({ containerPort }, onConnection);
  return containerPort;
}

async function running(onConnection = echo, options?: LoopbackInstanceOptions): Promise<LoopbackInstance> {
  const instance = await instances.create(options);
  await listen(instance, onConnection);
  await podInCache((await instances.addPod(instance)).metadata.name);
  await inCache(instance);
  return instance;
}

const inCache = ({ name }: LoopbackInstance): Promise<unknown> =>
  until(() => app.get(RouteTable).instances.get(name)?.status.routing, { intervalMs: 5 });
const podInCache = (name: string): Promise<unknown> =>
  until(() => app.get(RouteTable).pods.get(name)?.address, { intervalMs: 5 });
const heldCount = (count: number): Promise<unknown> =>
  eventually(() => app.get(Connections).sweep(clock.now()) === count, { intervalMs: 5 });

/** Returns a function that says how many connections have been dropped for this reason since. */
function countDrops(reason: DropReason): () => number {
  const before = dropped[reason];
  return () => dropped[reason] - before;
}

beforeAll(async () => {
  instances = new LoopbackInstances(kimo);
  certificate = await selfSignedCertificate([`*.${LOOPBACK_DOMAIN}`]);
  writeCertificate(certificate);
  for (const listener of ['http', 'https', 'tcp'] as const) ports[listener] = await freePort();
  api = await LaggingApiProxy.start(kimo.stack.kubeconfigOf('router'));
  const env = new EnvReader({
    KUBECONFIG: api.kubeconfig,
    KIMO_NATS_URL: kimo.stack.nats.url,
    KIMO_LISTEN_HOST: '127.0.0.1',
    KIMO_ROUTER_HTTP_PORT: String(ports.http),
    KIMO_ROUTER_HTTPS_PORT: String(ports.https),
    KIMO_ROUTER_TCP_PORT: String(ports.tcp),
    KIMO_ROUTER_TLS_CERT: certificateFile('cert'),
    KIMO_ROUTER_TLS_KEY: certificateFile('key'),
    KIMO_ROUTER_PROXY_PROTOCOL_FROM: `${TRUSTED_PROXY}/32`,
    KIMO_ROUTER_MAX_CONNECTIONS_PER_INSTANCE: String(MAX_PER_INSTANCE),
  });
  const core = CoreModule.forRoot(new RouterConfig('router', env), new Logger('router', 'error'));
  app = await Test.createTestingModule({ imports: [core, DataPathModule] })
    .overrideProvider(Clock)
    .useValue(clock)
    .compile();
  app.get(ConnectionObservers).add({
    connectionWanted(info) {
      const record: (typeof observed)[number] = { ...info, tapped: [] };
      observed.push(record);
      const tap = (mark: string) => (chunk: Buffer) => void record.tapped.push(mark + chunk.toString('latin1', 0, 9));
      return { dataIn: tap('>'), dataOut: tap('<'), closed: (counts) => (record.counts = counts) };
    },
  });
  await app.init();
});

// Whatever a test did, the router is left with no connection, and has told its observer of the end of each.
afterEach(async () => {
  api.release();
  for (const cleanup of cleanups.reverse()) await cleanup();
  cleanups = [];
  await eventually(() => expect([app.get(Connections).size, app.get(UnroutedClients).size]).toEqual([0, 0]), {
    intervalMs: 5,
  });
  expect(observed.splice(0).filter(({ counts }) => !counts)).toEqual([]);
});

afterAll(async () => {
  await app.close();
  api.close();
});

describe('copying', () => {
  it('passes odd requests and every byte value unchanged, by Host, by SNI and by ticket', async () => {
    const { httpHost, tlsHost, ticket } = await running();
    const odd =
      `POST /a/../%2e%2e//b HTTP/1.1\r\nhOsT: ${httpHost.toUpperCase()}.:80\r\nContent-Length: 3\r\n` +
      `Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n${request('another.example')}${ALL_BYTES}`;
    expect(await open('http').finish(odd)).toBe(odd);
    expect(await openTls(httpHost).finish(odd)).toBe(odd);
    expect(await openTls(tlsHost, { maxVersion: 'TLSv1.2' }).finish(ALL_BYTES)).toBe(ALL_BYTES);
    expect(await open('tcp').finish(` ${ticket.toUpperCase()}\r\n${ALL_BYTES}`)).toBe(ROUTER_TICKET_PROMPT + ALL_BYTES);
  });

  it('copies many megabytes both ways, on several connections at once', async () => {
    const { tlsHost, ticket } = await running();
    const replies = [1, 2, 3, 4, 5, 6].map(async (index) => {
      const data = randomBytes(6_000_000).toString('latin1');
      const reply = index % 2 ? openTls(tlsHost).finish(data) : open('tcp').finish(`${ticket}\n${data}`);
      return (await reply) === (index % 2 ? data : ROUTER_TICKET_PROMPT + data);
    });
    expect(await Promise.all(replies)).not.toContain(false);
  });

  it.each(['tcp', 'tls'])('lets a %s client go on sending after the pod has ended its side', async (protocol) => {
    let pod: RawConnection | undefined;
    const { tlsHost, ticket } = await running((socket) => (pod = new RawConnection(socket.end('bye'))));
    const client = protocol === 'tls' ? openTls(tlsHost) : open('tcp').write(`${ticket}\n`);
    expect(await client.ended).toMatch(/bye$/);
    await client.finish('still here');
    expect(await pod?.ended).toBe('still here');
  });

  it.each(['tcp', 'tls'])('lets a pod go on sending after a %s client has ended its side', async (protocol) => {
    const { tlsHost, ticket } = await running(
      (socket) => void new RawConnection(socket).ended.then((all) => socket.end(`got ${all}`)),
    );
    const client = protocol === 'tls' ? openTls(tlsHost) : open('tcp').write(`${ticket}\n`);
    expect(await client.finish('all')).toMatch(/got all$/);
  });

  it('closes the other side after a reset by either', async () => {
    const pods: RawConnection[] = [];
    const { ticket } = await running((socket) => pods.push(new RawConnection(socket).write('hello')));
    const [first, second] = [open('tcp'), open('tcp')];
    for (const client of [first, second]) await client.write(`${ticket}\n`).waitFor('hello');
    first.socket.resetAndDestroy();
    pods[1]?.socket.resetAndDestroy();
    expect(await Promise.all([pods[0]?.ended, second.ended])).toEqual(['', `${ROUTER_TICKET_PROMPT}hello`]);
  });

  it('offers no HTTP/2', async () => {
    const { httpHost } = await running();
    const { socket } = openTls(httpHost, { ALPNProtocols: ['h2', 'http/1.1'] });
    await once(socket, 'secureConnect');
    expect((socket as TLSSocket).alpnProtocol).toBe(false);
  });

  it("tells its observers of the challenge's bytes only", async () => {
    const { ticket, uid } = await running((socket) => socket.once('data', () => socket.end('pong!')));
    await open('tcp').finish(`${ticket}\nping`);
    await eventually(() =>
      expect(observed).toMatchObject([
        {
          instance: { metadata: { uid } },
          port: { name: 'tcp' },
          client: { address: '127.0.0.1' },
          tapped: ['>ping', '<pong!'],
          counts: { bytesIn: 4, bytesOut: 5 },
        },
      ]),
    );
  });
});

describe('the PROXY protocol', () => {
  const v1 = 'PROXY TCP4 192.0.2.7 192.0.2.1 4000 80\r\n';
  const v2 = '\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x07\xc0\0\x02\x01\x0f\xa0\0\x50';

  it.each([v1, v2])('takes the client from a trusted header, on each port: %j', async (header) => {
    const { httpHost, tlsHost, ticket } = await running();
    expect(await open('http', TRUSTED_PROXY).finish(header + request(httpHost))).toBe(request(httpHost));
    expect(await open('tcp', TRUSTED_PROXY).finish(`${header}${ticket}\nx`)).toBe(`${ROUTER_TICKET_PROMPT}x`);
    // The header and the ClientHello arrive in one chunk.
    const port = await listenAsLoadBalancer((socket) =>
      socket.once('data', (hello: Buffer) => {
        const router = connect({
          port: ports.https,
          host: '127.0.0.1',
          localAddress: TRUSTED_PROXY,
          allowHalfOpen: true,
        });
        router.on('error', () => undefined).write(Buffer.concat([Buffer.from(header, 'latin1'), hello]));
        socket.pipe(router).pipe(socket);
      }),
    );
    expect(await openTls(tlsHost, { port }).finish('x')).toBe('x');
    expect(observed.map(({ client }) => client)).toEqual(Array(3).fill({ address: '192.0.2.7', port: 4000 }));
  });

  it('believes no header from elsewhere, needs none, and closes on a broken one', async () => {
    const { httpHost } = await running();
    expect(await open('http').finish(v1 + request(httpHost))).toBe(v1 + request(httpHost));
    expect(await open('http', TRUSTED_PROXY).finish(request(httpHost))).toBe(request(httpHost));
    expect(await open('http', TRUSTED_PROXY).finish(`PROXY TCP4 nonsense\r\n${request(httpHost)}`)).toBe('');
    expect(observed.map(({ client }) => client.address)).toEqual(['127.0.0.1', TRUSTED_PROXY]);
  });
});

describe('names', () => {
  it("gives one answer for a spare, a check's instance, an ended instance and a made-up name", async () => {
    const [spare, check, expired, deleted, live] = await Promise.all([
      running(echo, { isSpare: true }),
      running(echo, { spec: { team: undefined, checkRevision: 'routed-1' } }),
      running(),
      running(),
      running(),
    ]);
    await instances.patchStatus(expired, { phase: 'Expired' });
    await instances.delete(deleted);
    await eventually(() => !app.get(RouteTable).instances.get(deleted.name));
    const madeUp = { httpHost: `a.${LOOPBACK_DOMAIN}`, tlsHost: `b.${LOOPBACK_DOMAIN}`, ticket: 'f'.repeat(24) };
    const answers = [spare, check, expired, deleted, madeUp].map(({ httpHost, tlsHost, ticket }) =>
      Promise.all([get(httpHost), openTls(httpHost).ended, openTls(tlsHost).ended, open('tcp').finish(`${ticket}\n`)]),
    );
    const notFound = await get(live.tlsHost);
    expect(isRouterError(Number(notFound.split(' ')[1]), notFound.split('\r\n\r\n')[1] ?? '')).toBe(true);
    expect(await Promise.all(answers)).toEqual(
      Array(5).fill([notFound, notFound, notFound, ROUTER_TICKET_PROMPT + ROUTER_TICKET_UNKNOWN]),
    );
    expect(observed).toEqual([]);
  });

  it('reaches a spare as soon as it is claimed, though the watch has not told of the claim', async () => {
    const spare = await running(answer('claimed'), { isSpare: true });
    api.hold();
    await instances.patchSpec(spare, { team: 'red' });
    expect(await get(spare.httpHost)).toBe('claimed');
  });

  it('closes the connections of an instance that ends, and refuses those that were held', async () => {
    const [live, starting] = [await running(), await instances.create()];
    await inCache(starting);
    const connection = open('tcp').write(`${live.ticket}\nx`);
    const held = get(starting.httpHost);
    await Promise.all([connection.waitFor('x'), heldCount(1)]);
    await Promise.all([instances.patchStatus(live, { phase: 'Expired' }), instances.delete(starting)]);
    expect(await connection.ended).toBe(`${ROUTER_TICKET_PROMPT}x`);
    expect(await held).toMatch(/^HTTP\/1.1 404/);
  });
});

describe('holding', () => {
  it('holds a connection until there is a pod, and the pod listens', async () => {
    const instance = await instances.create();
    await inCache(instance);
    const reply = get(instance.httpHost);
    await heldCount(1);
    await podInCache((await instances.addPod(instance)).metadata.name);
    await listen(instance, echo);
    expect(await reply).toBe(request(instance.httpHost));
  });

  it('holds a connection through a reset, and finds the new pod though the watch is delayed', async () => {
    const instance = await running(answer('new'), { isServiceRefusing: true });
    await instances.patchSpec(instance, { resetCount: 1 });
    await until(() => app.get(RouteTable).instances.get(instance.name)?.spec.resetCount);
    const reply = get(instance.httpHost);
    await heldCount(1);
    api.hold();
    await instances.addPod(instance, { reset: 1 });
    expect(await reply).toBe('new');
  });

  it('holds a connection while the instance is asleep, though its pod is still there', async () => {
    const instance = await running(answer('awake'));
    await instances.patchStatus(instance, { asleep: true });
    await until(() => app.get(RouteTable).instances.get(instance.name)?.status.asleep);
    const reply = get(instance.httpHost);
    await heldCount(1);
    await instances.patchStatus(instance, { asleep: false });
    expect(await reply).toBe('awake');
  });

  it('holds only so many connections, and none past startTimeout', async () => {
    const instance = await instances.create({ startTimeout: '1h' });
    await inCache(instance);
    const replies = Array.from({ length: LIMITS.maxHeldPerInstance }, () => get(instance.httpHost));
    await heldCount(LIMITS.maxHeldPerInstance);
    expect(await open('tcp').finish(`${instance.ticket}\n`)).toContain(ROUTER_TICKET_UNAVAILABLE);
    skippedMs += 3_600_000;
    for (const reply of replies) expect(await reply).toMatch(/^HTTP\/1.1 504/);
  });
});

describe('pod addresses', () => {
  it.each([
    ['a pod whose deletion has begun', false],
    ['a pod whose deletion the watch has not told of', true],
  ])('never connects to the address of %s', async (_, isDelayed) => {
    const instance = await instances.create({ isServiceRefusing: true });
    const stop = await listen(instance, answer('own'));
    const pod = await instances.addPod(instance, { hasFinalizer: true });
    await Promise.all([podInCache(pod.metadata.name), inCache(instance)]);
    expect(await get(instance.httpHost)).toBe('own');
    if (isDelayed) api.hold();
    await kimo.pods.delete(pod);
    if (isDelayed) skippedMs += MAX_AGE_MS;
    else await until(() => app.get(RouteTable).pods.get(pod.metadata.name)?.isEnding);
    await stop();
    await listen(instance, answer('another team'));
    const reply = get(instance.httpHost);
    await Promise.race([heldCount(1), reply]);
    await instances.delete(instance);
    expect(await reply).toMatch(/^HTTP\/1.1 404/);
  });

  it('trusts the watch, when many pods are busy, only while it can show that the watch is fresh', async () => {
    const busy = await Promise.all(Array.from({ length: 24 }, () => running(answer('ok'))));
    const freshness = app.get(WatchFreshness);
    const isFresh = async (): Promise<boolean> => {
      expect(await Promise.all(busy.map(({ httpHost }) => get(httpHost)))).toEqual(Array(24).fill('ok'));
      return clock.now() - freshness.freshAt < MAX_AGE_MS;
    };
    await eventually(isFresh);
    api.hold();
    await eventually(async () => !(await isFresh()));
    api.release();
    await eventually(isFresh);

    // Only the cache's own watch is delayed, and the checks report a change that it lacks.
    api.holdOnly((url) => url.includes('allowWatchBookmarks'));
    await instances.addPod(await instances.create());
    const changedAt = clock.now();
    await eventually(async () => !(await isFresh()) && clock.now() > changedAt + 2_000);
    expect(freshness.freshAt).toBeLessThan(changedAt + 100);
  });
});

describe('limits', () => {
  it('drops clients that are silent, or that drip their first line', async () => {
    const timeouts = countDrops('timeout');
    const [silent, dripping, handshaking, typing] = [open('http'), open('http'), open('https'), open('tcp')];
    await eventually(() => app.get(UnroutedClients).size === 4);
    const drip = setInterval(() => dripping.write('G'), 20);
    cleanups.push(() => clearInterval(drip));
    skippedMs += LIMITS.headTimeoutMs;
    await Promise.all([silent.ended, dripping.ended, handshaking.ended]);
    expect(timeouts()).toBe(3);
    skippedMs += LIMITS.ticketTimeoutMs;
    expect(await typing.ended).toBe(ROUTER_TICKET_PROMPT);
  });

  it('refuses a megabyte of header, a megabyte of ticket, and a request with no Host', async () => {
    const { httpHost } = await running();
    const megabyte = 'x'.repeat(1_000_000);
    const head = `GET / HTTP/1.1\r\nHost: ${httpHost}\r\nX: ${megabyte}\r\n\r\n`;
    expect(await open('http').write(head).ended).toMatch(/^HTTP\/1.1 431/);
    expect(await open('tcp').write(megabyte).ended).toBe(ROUTER_TICKET_PROMPT + ROUTER_TICKET_UNKNOWN);
    expect(await open('http').finish('GET / HTTP/1.0\r\n\r\n')).toMatch(/^HTTP\/1.1 400/);
    expect(observed).toEqual([]);
  });

  it('closes a connection that is not TLS, or that stops being TLS', async () => {
    const { tlsHost } = await running();
    const failures = countDrops('tls');
    await open('https').write(request(tlsHost)).ended;
    let router: Socket | undefined;
    const port = await listenAsLoadBalancer((socket) => {
      router = connect(ports.https, '127.0.0.1').on('error', () => undefined);
      socket.pipe(router).pipe(socket);
    });
    await openTls(tlsHost, { port }).write('x').waitFor('x');
    router
      ?.unpipe()
      .resume()
      .write(`\x17\x03\x03\0\x20${'x'.repeat(32)}`);
    await eventually(() => expect([failures(), app.get(Connections).size]).toEqual([2, 0]));
  });

  it('stops reading for a client that never reads, and then drops it', async () => {
    const chunk = Buffer.alloc(1_000_000);
    const { ticket } = await running((socket) => {
      const flood = (): void => void socket.write(chunk, (error) => error ?? flood());
      flood();
    });
    const [stalls, bytesBefore] = [countDrops('stalled'), relayedBytes.out];
    open('tcp').write(`${ticket}\n`).socket.pause();
    let bytes = bytesBefore;
    await eventually(() => bytes === (bytes = relayedBytes.out) && bytes > bytesBefore);
    // No more than the kernel's buffers hold.
    expect(bytes - bytesBefore).toBeLessThan(32_000_000);
    await eventually(() => {
      skippedMs += LIMITS.stallTimeoutMs;
      expect(stalls()).toBe(1);
    });
  });

  it('keeps an idle connection, and drops an idle half-closed one', async () => {
    const { ticket } = await running((socket) => socket.on('data', (chunk) => socket.write(chunk)));
    const [idle, halfClosed] = [open('tcp').write(`${ticket}\n1`), open('tcp').write(`${ticket}\n1`)];
    await Promise.all([idle.waitFor('1'), halfClosed.waitFor('1')]);
    const drops = countDrops('half_closed');
    halfClosed.socket.end();
    await eventually(() => {
      skippedMs += LIMITS.halfClosedTimeoutMs;
      expect(drops()).toBe(1);
    });
    await idle.write('2').waitFor('12');
  });

  it("refuses an instance's connections past its limit, and serves another while they all download", async () => {
    const chunk = Buffer.alloc(65_536);
    const flooded = await running((socket) => {
      socket.write('x');
      socket.once('data', () => socket.on('drain', () => setImmediate(() => socket.write(chunk))).emit('drain'));
    });
    const quiet = await running(answer('served'));
    const flood: RawConnection[] = [];
    for (let index = 0; index < MAX_PER_INSTANCE; index++) {
      flood.push(open('tcp').write(`${flooded.ticket}\n`));
      await flood[index]?.waitFor('x');
    }
    for (const connection of flood) connection.write('go').socket.removeAllListeners('data');
    expect(await get(flooded.httpHost)).toMatch(/^HTTP\/1.1 503/);
    expect(await get(quiet.httpHost)).toBe('served');
  });

  it("drops a flood's own silent connections, and not an older one from another address", async () => {
    const { ticket } = await running();
    const typing = open('tcp', '127.0.0.3');
    await typing.waitFor(ROUTER_TICKET_PROMPT);
    const [drops, total] = [countDrops('too_many_unrouted'), accepted.tcp + LIMITS.maxUnrouted];
    for (let index = 0; index < LIMITS.maxUnrouted; index++) open('tcp');
    await eventually(() => accepted.tcp === total);
    expect(drops()).toBeGreaterThan(0);
    expect(await typing.finish(`${ticket}\nx`)).toBe(`${ROUTER_TICKET_PROMPT}x`);
  });
});

it('takes up a new certificate without dropping a connection, and keeps it while the files do not match', async () => {
  const { tlsHost } = await running();
  const before = openTls(tlsHost).write('1');
  await before.waitFor('1');
  const warnings = jest.spyOn(app.get(Logger), 'warnThrottled');
  const renewed = await selfSignedCertificate([`*.${LOOPBACK_DOMAIN}`]);
  writeCertificate({ cert: renewed.cert });
  await eventually(() => warnings.mock.calls.some(([summary]) => summary.includes('KIMO_ROUTER_TLS_CERT')));
  expect(await openTls(tlsHost).finish('old')).toBe('old');
  writeCertificate((certificate = renewed));
  await eventually(async () => expect(await openTls(tlsHost).finish('new')).toBe('new'));
  expect(await before.finish('2')).toBe('12');
});
