import { loopbackAddressReuse } from '@kimo/chaos';
import { freePort } from '@kimo/cluster';
import { ROUTER_TICKET_PROMPT } from '@kimo/domain';
import type { Replica } from '@kimo/stack';
import { eventually, LoopbackInstances, RawConnection, ROUTER_ONLY_STACK, useKimo } from '@kimo/testing';

const kimo = useKimo(ROUTER_ONLY_STACK);

it("sends no connection to another team's pod when addresses are reused and the watch is delayed", async () => {
  const { figures } = await loopbackAddressReuse(kimo, { waves: 3, addresses: 24 });
  expect(figures).toMatchObject({ starts: 72, triedAtReusedAddress: 48, misrouted: 0 });
});

describe('a replica of the router', () => {
  let port: number, ticket: string, stopListening: () => Promise<void>;

  const connect = (): RawConnection => RawConnection.open(port).write(`${ticket}\n`);
  const startRouter = (drainTimeout: string): Promise<Replica> =>
    kimo.stack.addReplica('router', { KIMO_ROUTER_TCP_PORT: String(port), KIMO_ROUTER_DRAIN_TIMEOUT: drainTimeout });
  const connectsVia = (router: Replica, via: 'pod' | 'service'): Promise<void> => {
    const count = async (): Promise<string | undefined> =>
      (await router.metrics()).split('\n').find((line) => line.includes(`pod_connections_total{via="${via}"}`));
    return eventually(async () => {
      const before = await count();
      expect(await connect().finish('x')).toBe(`${ROUTER_TICKET_PROMPT}x`);
      expect(await count()).not.toBe(before);
    });
  };

  beforeAll(async () => {
    port = await freePort();
    const instances = new LoopbackInstances(kimo);
    const instance = await instances.create();
    stopListening = await instances.listen(instance, (socket) => socket.pipe(socket));
    await instances.addPod(instance);
    ticket = instance.ticket;
  });

  afterAll(() => stopListening());

  it('starts and serves with NATS away, uses the Service while the API server is away, and drains', async () => {
    await kimo.stack.nats.kill();
    const router = await startRouter('1h');
    await connectsVia(router, 'pod');
    const open = connect();
    await open.write('1').waitFor('1');
    await kimo.cluster.restartApiServer(async () => {
      await connectsVia(router, 'service');
      await open.write('2').waitFor('12');
      await router.ready();
    });
    await connectsVia(router, 'pod');
    await kimo.stack.nats.start();

    const stopped = router.stop();
    await eventually(async () => (await connect().finish()) === '');
    expect((await fetch(`${router.opsUrl}/readyz`)).status).toBe(503);
    expect(await open.finish('3')).toMatch(/123$/);
    await stopped;
    expect(router.exitCode).toBe(0);
  });

  it('closes what is still open at the end of the drain', async () => {
    const router = await startRouter('100ms');
    const [open, silent] = [connect(), RawConnection.open(port)];
    await Promise.all([open.write('1').waitFor('1'), silent.waitFor(ROUTER_TICKET_PROMPT)]);
    await router.stop();
    await Promise.all([open.ended, silent.ended]);
    expect(router.exitCode).toBe(0);
  });
});
