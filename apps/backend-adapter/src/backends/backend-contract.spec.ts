import { inspect } from 'node:util';
import { type Backend, Declined, OPERATOR, type Principal, Unauthenticated, Unavailable } from '@kimo/backend';
import { EnvReader, SettingError } from '@kimo/service';
import { anEvent, FakeCtfd, FakeIssuer, type FakePlatform, FakeRctf, htmlPage } from '@kimo/testing';
import { type BackendName, BACKENDS } from './backends';

interface Setup {
  readonly platform: FakePlatform;
  readonly settings: Record<string, string>;
  /** How many calls `notify` makes to the platform for one event. A backend that sends no events makes 0. */
  readonly callsPerEvent: number;
  /** Returns the token of a new player in team number n. */
  tokenFor(n: number): string | Promise<string>;
}

async function rctf(fork: 'redpwn' | 'otter-sec'): Promise<Setup> {
  const platform = await new FakeRctf(fork).start();
  const tokenFor = (n: number): string => platform.register({ id: `team-${n}` }).authToken;
  return { platform, settings: { KIMO_RCTF_URL: platform.url }, callsPerEvent: 0, tokenFor };
}

/** For each backend, the variants of its platform that the contract is tested against. */
const SETUPS: Record<BackendName, Record<string, () => Promise<Setup>>> = {
  generic: {
    async 'a JWKS'() {
      const platform = await new FakeIssuer().start();
      const tokenFor = (n: number): Promise<string> => platform.tokenFor({ sub: `p${n}`, team: `t${n}` });
      return { platform, settings: { KIMO_JWKS_URL: platform.url }, callsPerEvent: 0, tokenFor };
    },
  },
  ctfd: {
    async 'team mode'() {
      const platform = await new FakeCtfd().start();
      const tokenFor = (n: number): string => platform.tokenFor({ id: 10 + n, team: n });
      return { platform, settings: { KIMO_CTFD_URL: platform.url }, callsPerEvent: 0, tokenFor };
    },
  },
  rctf: { redpwn: () => rctf('redpwn'), 'otter-sec': () => rctf('otter-sec') },
};

const cases = Object.entries(SETUPS).flatMap(([name, variants]) =>
  Object.entries(variants).map(([variant, setUp]) => ({ name: name as BackendName, variant, setUp })),
);

it('tests every backend against the contract', () => {
  expect(new Set(cases.map(({ name }) => name))).toEqual(new Set(Object.keys(BACKENDS)));
});

describe.each(cases)('the Backend contract: $name with $variant', ({ name, setUp }) => {
  let setup: Setup;
  let backend: Backend;
  const authenticate = (credential: string, signal = new AbortController().signal): Promise<Principal> =>
    backend.authenticate({ credential }, signal);
  const notify = (): Promise<void> => backend.notify(anEvent('web-1'), new AbortController().signal);

  beforeEach(async () => {
    setup = await setUp();
    backend = new BACKENDS[name](new EnvReader(setup.settings));
  });
  afterEach(() => setup.platform.stop());

  it('goes by the name that selects it, and names the setting that it lacks', () => {
    expect(backend.name).toBe(name);
    expect(() => new BACKENDS[name](new EnvReader({}))).toThrow(SettingError);
  });

  it('gives a player the same ids each time, and no rights', async () => {
    const credential = `Bearer ${await setup.tokenFor(1)}`;
    const principal = await authenticate(credential);
    expect(principal).toMatchObject({
      player: expect.stringMatching(/./),
      team: expect.stringMatching(/./),
      admin: false,
    });
    expect(principal.team).not.toBe(OPERATOR.team);
    expect(await authenticate(credential)).toEqual(principal);
  });

  it('keeps apart players who sign in at once', async () => {
    const tokens = await Promise.all([1, 2, 3, 4, 5].map(async (n) => `Bearer ${await setup.tokenFor(n)}`));
    const together = await Promise.all(tokens.map((token) => authenticate(token)));
    expect(new Set(together.map(({ team }) => team)).size).toBe(5);
    for (const [at, token] of tokens.entries()) expect(await authenticate(token)).toEqual(together[at]);
  });

  it.each(['', 'Bearer', 'Bearer unknown', 'Bearer a b', 'Basic YTpi', 'Bearer ü€', 'Bearer a\nb', 'Bearer %zz'])(
    'refuses the credential %j as Unauthenticated',
    (credential) => expect(authenticate(credential)).rejects.toBeInstanceOf(Unauthenticated),
  );

  it.each([
    ['a login page', htmlPage(200, 'Login')],
    ['a redirect', { ...htmlPage(302, 'Moved'), headers: { location: '/login' } }],
    ["a proxy's 401", htmlPage(401, 'Sign in')],
    ["a proxy's 403", htmlPage(403, 'Blocked')],
    ["a proxy's 404", htmlPage(404, 'Not found')],
    ['a 429', { status: 429, body: { code: 429, message: 'Slow down' } }],
    ['a 502', htmlPage(502, 'Bad gateway')],
    ['JSON of another shape', { status: 200, body: { success: true, data: {} } }],
  ])('takes %s for an outage, and recovers', async (_, answer) => {
    const credential = `Bearer ${await setup.tokenFor(1)}`;
    setup.platform.fault = () => answer;
    await expect(authenticate(credential)).rejects.toBeInstanceOf(Unavailable);
    expect(setup.platform.calls.map(({ path }) => path)).not.toContain('/login');
    setup.platform.fault = undefined;
    await expect(authenticate(credential)).resolves.toMatchObject({ admin: false });
  });

  it('takes a platform that is down for an outage, and does not repeat the credential', async () => {
    const token = await setup.tokenFor(1);
    await setup.platform.stop();
    const error = await authenticate(`Bearer ${token}`).catch((reason: unknown) => reason);
    expect(error).toBeInstanceOf(Unavailable);
    expect(inspect(error, { depth: null })).not.toContain(token);
  });

  it('gives up on a platform that never answers', async () => {
    setup.platform.fault = () => 'stall';
    await expect(authenticate(`Bearer ${await setup.tokenFor(1)}`, AbortSignal.timeout(100))).rejects.toBeInstanceOf(
      Unavailable,
    );
  });

  it('sends an event to the platform as often as it is notified, with the declared number of calls', async () => {
    for (const times of [1, 2]) {
      await notify();
      expect(setup.platform.calls).toHaveLength(times * setup.callsPerEvent);
    }
  });

  it('has an event retried when the platform is down, unless it sends no events', async () => {
    await setup.platform.stop();
    const outcome = await notify().then(
      () => 'accepted',
      (error: unknown) => (error instanceof Declined ? 'declined' : 'retried'),
    );
    expect(outcome).toBe(setup.callsPerEvent === 0 ? 'accepted' : 'retried');
  });
});
