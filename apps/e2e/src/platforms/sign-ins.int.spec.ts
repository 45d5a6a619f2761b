import { randomBytes } from 'node:crypto';
import { setInterval as every } from 'node:timers/promises';
import { ApiClient, aTemplateSpec, type CtfdUser, eventually, FakeCtfd, htmlPage, until, useKimo } from '@kimo/testing';

const ctfd = new FakeCtfd();
const world = useKimo({
  replicas: { gateway: 2, 'backend-adapter': 2 },
  // Every request then reaches an adapter, so no cache in the gateway can hide a failure.
  env: { KIMO_BACKEND: 'ctfd', KIMO_AUTH_CACHE_TTL: '0s' },
  prepare: async () => ({ KIMO_CTFD_URL: (await ctfd.start()).url }),
});

let lastId = 0;

function newPlayer(more: Partial<CtfdUser> = {}): { user: CtfdUser; token: string } {
  const user = { id: ++lastId, team: lastId, ...more };
  return { user, token: ctfd.tokenFor(user) };
}

const stranger = (): { token: string } => ({ token: `ctfd_${randomBytes(32).toString('hex')}` });

const clientOf = ({ token }: { token: string }, gateway = 0): ApiClient =>
  new ApiClient(world.stack.gatewayUrl(gateway), token);

/** The header is what a proxy in front of the gateway would add. */
async function statusOf(player: { token: string }, gateway = 0, address = '192.0.2.1'): Promise<number> {
  return (await clientOf(player, gateway).get('/instances', { 'x-forwarded-for': address })).status;
}

/** NATS picks an adapter at random, so one question is not enough to hear from both. */
async function statusesOf(player: { token: string }): Promise<number[]> {
  return [...new Set(await Promise.all(Array.from({ length: 12 }, (_, at) => statusOf(player, at % 2))))];
}

const start = async (player: { token: string }, template: string): Promise<number> =>
  (await clientOf(player).post('/instances', { template })).status;

beforeAll(async () => {
  const metadata = { name: 'gated', annotations: { 'kimo.io/ctfd-challenge-id': '1' } };
  await world.templates.create({ metadata, spec: aTemplateSpec() });
  await world.template('web');
  await until(async () => (await world.admin.get<{ ready?: boolean }>('/templates/gated')).body.ready);
  ctfd.challenges.set(1, 'open');
});
afterEach(() => ctfd.start());
afterAll(() => ctfd.stop());

it('serves 21 known players and lets new ones in, while a slow platform is sent 2,000 bad tokens at 50 a second', async () => {
  const known = Array.from({ length: 21 }, () => newPlayer());
  const [starter, cheater] = [newPlayer(), newPlayer()];
  for (const player of [...known, starter, cheater]) expect(await statusOf(player)).toBe(200);
  ctfd.slowDown(4, 200);

  const badAnswers: Promise<number>[] = [];
  const isFlooding = (): boolean => badAnswers.length < 2_000;
  const flood = async (): Promise<void> => {
    for await (const _ of every(100)) {
      for (let count = 0; count < 5; count++) badAnswers.push(statusOf(stranger(), count % 2));
      if (!isFlooding()) return;
    }
  };
  const poll = async (player: { token: string }): Promise<number[]> => {
    const statuses: number[] = [];
    for await (const _ of every(1_000)) {
      statuses.push(await statusOf(player, statuses.length % 2));
      if (!isFlooding()) break;
    }
    return statuses;
  };
  /** Whether the player gets this status before the flood is over, trying again as a person would. */
  const gets = async (status: number, request: () => Promise<number>): Promise<boolean> => {
    await until(() => badAnswers.length >= 300);
    await until(async () => !isFlooding() || (await request()) === status);
    return isFlooding();
  };
  const [elsewhere, sameAddress] = [newPlayer(), newPlayer()];

  const [, polled, ...outcomes] = await Promise.all([
    flood(),
    Promise.all(known.map(poll)),
    gets(200, () => statusOf(elsewhere, 0, '198.51.100.7')),
    gets(200, () => statusOf(sameAddress)),
    gets(201, () => start(starter, 'gated')),
    gets(403, () => {
      cheater.user.banned = true;
      return statusOf(cheater);
    }),
  ]);

  expect(new Set(polled.flat())).toEqual(new Set([200]));
  expect(outcomes).toEqual([true, true, true, true]);
  await ctfd.start();
  expect(new Set(await Promise.all(badAnswers))).toEqual(new Set([401, 503]));
}, 180_000);

describe('while the platform is down', () => {
  it.each([
    ['refuses connections', () => ctfd.stop()],
    ['answers 502', () => (ctfd.fault = () => htmlPage(502, 'Bad gateway'))],
    ['never answers', () => (ctfd.fault = () => 'stall')],
  ])('and %s, a known player works on every replica', async (_, fail) => {
    const player = newPlayer();
    expect(await statusOf(player)).toBe(200);
    await fail();
    expect(await statusesOf(player)).toEqual([200]);
    const names = { teamName: `team ${player.user.id}`, playerName: `user ${player.user.id}` };
    expect(await clientOf(player, 1).start('web')).toMatchObject(names);
  });

  it('a ban, an expiry and a locked challenge hold, also after the adapters have restarted', async () => {
    // The token must outlast its first sign-ins, also on a busy machine.
    const expiresAt = Date.now() + 10_000;
    const expiring = newPlayer({ tokenExpirations: [new Date(expiresAt).toISOString()] });
    const [honest, allowed, banned] = [newPlayer(), newPlayer(), newPlayer()];
    for (const player of [expiring, honest, banned]) expect(await statusesOf(player)).toEqual([200]);
    expect(await start(allowed, 'gated')).toBe(201);
    banned.user.banned = true;
    expect(await start(banned, 'gated')).toBe(403);
    await ctfd.stop();
    expect(await statusesOf(banned)).toEqual([503]);

    const adapters = world.stack.replicas('backend-adapter');
    await Promise.all(adapters.map((adapter) => adapter.kill()));
    await Promise.all(adapters.map((adapter) => adapter.start()));
    await until(() => Date.now() >= expiresAt);
    await eventually(async () => expect(await statusesOf(honest)).toEqual([200]));
    for (const player of [banned, expiring, newPlayer()]) expect(await statusesOf(player)).toEqual([503]);
    expect([await start(allowed, 'gated'), await start(honest, 'gated')]).toEqual([200, 503]);
    const metrics = await Promise.all(adapters.map((adapter) => adapter.metrics()));
    expect(metrics.join()).toMatch(/kimo_sign_ins_total\{result="grace"\} [1-9]/);
  });
});
