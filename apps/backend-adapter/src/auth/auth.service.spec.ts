import { Test } from '@nestjs/testing';
import {
  type AuthRequest,
  type Backend,
  Forbidden,
  OPERATOR,
  type Principal,
  TemplateForbidden,
  Unauthenticated,
  Unavailable,
} from '@kimo/backend';
import { KeyValueBuckets, type SignIn } from '@kimo/bus';
import { CoreModule, EnvReader, Logger } from '@kimo/service';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { BACKEND } from '../backends/backends.module';
import { AuthService } from './auth.service';
import { BackendCaller } from './backend-caller.service';
import { CtfdStartTerms } from './ctfd-start-terms.service';
import { PlatformAuthenticator } from './platform-authenticator.service';
import { SignInQueues } from './sign-in-queues.service';
import { SignInStore } from './sign-in-store.service';

const ADMIN = 'the-admin-token-of-this-test';
const ALICE = { player: 'alice', team: 'red', admin: false };
const SETTINGS = { KUBECONFIG: 'unused', KIMO_NATS_URL: 'nats://127.0.0.1:4222', KIMO_JWT_SECRET: 'x'.repeat(16) };
const MINUTE = 60_000;

const NO_START_TERMS: Pick<CtfdStartTerms, 'apply'> = { apply: (template, authenticate) => authenticate(template) };

type Authenticate = (credential?: string, template?: AuthRequest['template']) => Promise<Principal>;

/** The bucket of sign-ins in memory, so that fake timers work. sign-ins.int.spec.ts uses JetStream. */
class SignInBucket {
  readonly entries = new Map<string, { value: SignIn; revision: number }>();
  isDown = false;

  async get(key: string): Promise<unknown> {
    if (this.isDown) throw new Unavailable('down');
    return this.entries.get(key);
  }

  async put(key: string, value: SignIn): Promise<void> {
    if (this.isDown) throw new Unavailable('down');
    this.entries.set(key, { value, revision: (this.entries.get(key)?.revision ?? 0) + 1 });
  }

  async swap(key: string, value: SignIn, revision: number): Promise<void> {
    if ((this.entries.get(key)?.revision ?? 0) === revision) await this.put(key, value);
  }
}

/** Returns a function that authenticates a credential through an AuthService whose backend is this function. */
async function withBackend(
  authenticate: Backend['authenticate'],
  settings: Record<string, string> = {},
  signIns = new SignInBucket(),
): Promise<Authenticate> {
  const config = new BackendAdapterConfig('test', new EnvReader({ ...SETTINGS, KIMO_ADMIN_TOKEN: ADMIN, ...settings }));
  const module = await Test.createTestingModule({
    imports: [CoreModule.forRoot(config, new Logger('test', 'error'))],
    providers: [
      AuthService,
      BackendCaller,
      PlatformAuthenticator,
      SignInQueues,
      SignInStore,
      { provide: BACKEND, useValue: { name: 'test', authenticate } },
      { provide: KeyValueBuckets, useValue: { signIns } },
      { provide: CtfdStartTerms, useValue: NO_START_TERMS },
    ],
  }).compile();
  return (credential = 'Bearer player', template) => module.get(AuthService).authenticate({ credential, template });
}

afterEach(() => jest.useRealTimers());

describe('AuthService', () => {
  it('knows the admin token, and nothing like it, while the platform is down', async () => {
    const authenticate = await withBackend(() => Promise.reject(new Unavailable('down')));
    expect(await authenticate(`bearer ${ADMIN}`)).toBe(OPERATOR);
    for (const near of [ADMIN, `Bearer ${ADMIN}x`, `Bearer ${ADMIN.slice(0, -1)}`, `Basic ${ADMIN}`])
      await expect(authenticate(near)).rejects.toBeInstanceOf(Unavailable);
  });

  it.each(['', 'Bearer ', 'Bearer undefined'])('makes no admin of %j when no token is set', async (credential) => {
    const authenticate = await withBackend(async () => ALICE, { KIMO_ADMIN_TOKEN: '' });
    expect(await authenticate(credential)).toEqual(ALICE);
  });

  it("passes on the backend's refusal, and turns its crash into an outage that tells nothing", async () => {
    const refusing = await withBackend(() => Promise.reject(new Forbidden('banned')));
    const crashing = await withBackend(() => Promise.reject(new TypeError('secret')));
    await expect(refusing()).rejects.toBeInstanceOf(Forbidden);
    await expect(crashing()).rejects.toMatchObject({
      code: 'backend_unavailable',
      message: expect.not.stringContaining('secret'),
    });
  });

  it('gives up before the gateway does, even on a backend that ignores its signal', async () => {
    const authenticate = await withBackend(() => new Promise(() => undefined));
    jest.useFakeTimers();
    const outcome = authenticate().catch((error: unknown) => error);
    await jest.advanceTimersByTimeAsync(7_000);
    expect(await outcome).toBeInstanceOf(Unavailable);
  });

  it.each([{ team: OPERATOR.team }, { team: '' }, { player: 'x'.repeat(257) }])('refuses the ids %j', async (ids) => {
    const authenticate = await withBackend(async () => ({ ...ALICE, ...ids }));
    await expect(authenticate()).rejects.toBeInstanceOf(Unauthenticated);
  });

  it.each([
    ['  Équipe 赤 🚩 ', 'Équipe 赤 🚩'],
    ['two\r\nlines\0', 'two lines'],
    ['\u202Eder', 'der'],
    ['half \uD83D', 'half'],
    ['🚩'.repeat(5_000), '🚩'.repeat(128)],
    [' ', undefined],
  ])('mends the display name of case %#', async (given, shown) => {
    const authenticate = await withBackend(async () => ({ ...ALICE, playerName: given, teamName: given }));
    expect(await authenticate()).toEqual({ ...ALICE, playerName: shown, teamName: shown });
  });

  it('shares one call among concurrent look-ups of a credential', async () => {
    const backendCall = jest.fn(() => new Promise<Principal>((resolve) => setImmediate(resolve, ALICE)));
    const authenticate = await withBackend(backendCall);
    await Promise.all([
      authenticate('Bearer a'),
      authenticate('Bearer a'),
      authenticate('Bearer b'),
      authenticate('Bearer a'),
    ]);
    expect(backendCall).toHaveBeenCalledTimes(2);
  });
});

describe('the grace period', () => {
  const web = { name: 'web', annotations: {} };
  const down = (): Promise<Principal> => Promise.reject(new Unavailable('down'));
  const banned = (): Promise<Principal> => Promise.reject(new Forbidden('banned'));
  let platform: () => Promise<Principal>;
  let bucket: SignInBucket;
  let [first, second]: Authenticate[] = [];

  /** The player's name or the error's code, after as much time as the answer needs. */
  async function outcomeOf(replica: Authenticate | undefined, template?: AuthRequest['template']): Promise<unknown> {
    let outcome: unknown;
    void replica?.(undefined, template).then(
      ({ player }) => (outcome = player),
      ({ code }: Unavailable) => (outcome = code),
    );
    await jest.advanceTimersByTimeAsync(0);
    while (outcome === undefined) await jest.advanceTimersByTimeAsync(100);
    return outcome;
  }

  const answerAfter = (ms: number, answer: () => Promise<Principal>) => (): Promise<Principal> =>
    new Promise((resolve) => setTimeout(resolve, ms)).then(answer);

  beforeEach(async () => {
    [platform, bucket] = [async () => ALICE, new SignInBucket()];
    [first, second] = await Promise.all([1, 2].map(() => withBackend(() => platform(), {}, bucket)));
    jest.useFakeTimers();
  });

  it("lasts 15 minutes from the platform's last answer, on every replica, however often it is used", async () => {
    await outcomeOf(first);
    jest.advanceTimersByTime(10 * MINUTE);
    await outcomeOf(first);
    platform = down;
    for (let minute = 0; minute < 15; minute++) {
      expect([await outcomeOf(first), await outcomeOf(second)]).toEqual(['alice', 'alice']);
      jest.advanceTimersByTime(MINUTE);
    }
    expect([await outcomeOf(first), await outcomeOf(second)]).toEqual(Array(2).fill('backend_unavailable'));
  });

  it('ends when the credential expires, and tells the gateway so', async () => {
    const validUntil = Date.now() + MINUTE;
    platform = async () => ({ ...ALICE, validUntil });
    await outcomeOf(first);
    platform = down;
    expect(await second?.()).toMatchObject({ validUntil });
    jest.advanceTimersByTime(MINUTE);
    expect(await outcomeOf(second)).toBe('backend_unavailable');
  });

  it('is off with KIMO_AUTH_GRACE=0s, and is at most a day', async () => {
    jest.useRealTimers();
    const strict = await withBackend(() => platform(), { KIMO_AUTH_GRACE: '0s' });
    await strict();
    platform = down;
    await expect(strict()).rejects.toBeInstanceOf(Unavailable);
    await expect(withBackend(down, { KIMO_AUTH_GRACE: '25h' })).rejects.toThrow('KIMO_AUTH_GRACE must be at most 24h');
  });

  it('ends with a ban that comes too late for the request that asked, and begins again after the ban', async () => {
    await outcomeOf(first);
    platform = answerAfter(3_000, banned);
    expect(await outcomeOf(second)).toBe('alice');
    await jest.advanceTimersByTimeAsync(3_000);
    platform = down;
    expect(await outcomeOf(first)).toBe('backend_unavailable');

    platform = async () => ALICE;
    await outcomeOf(first);
    platform = down;
    expect(await outcomeOf(second)).toBe('alice');
  });

  it('is not begun again by a slow acceptance from before a ban', async () => {
    await outcomeOf(first);
    jest.advanceTimersByTime(5 * MINUTE);
    platform = answerAfter(3_000, async () => ALICE);
    await outcomeOf(first);
    platform = banned;
    expect(await outcomeOf(second)).toBe('forbidden');
    await jest.advanceTimersByTimeAsync(3_000);
    platform = down;
    expect([await outcomeOf(first), await outcomeOf(second)]).toEqual(Array(2).fill('backend_unavailable'));
  });

  it('covers a start only if the platform has allowed that template, and outlasts a refused template', async () => {
    await outcomeOf(first, web);
    platform = down;
    expect(await outcomeOf(second, web)).toBe('alice');
    expect(await outcomeOf(second, { ...web, name: 'pwn' })).toBe('backend_unavailable');

    platform = () => Promise.reject(new TemplateForbidden('locked'));
    expect(await outcomeOf(first, web)).toBe('forbidden');
    platform = down;
    expect([await outcomeOf(second), await outcomeOf(second, web)]).toEqual(['alice', 'backend_unavailable']);
  });

  it('ends for starts too when a plain request shows a ban', async () => {
    await outcomeOf(first, web);
    platform = banned;
    await outcomeOf(first);
    platform = down;
    expect(await outcomeOf(second, web)).toBe('backend_unavailable');
  });

  it('holds on each replica while JetStream fails, and so does a ban', async () => {
    await outcomeOf(first);
    [bucket.isDown, platform] = [true, down];
    expect(await outcomeOf(first)).toBe('alice');
    jest.advanceTimersByTime(1_000);
    platform = banned;
    await outcomeOf(first);
    [bucket.isDown, platform] = [false, down];
    expect(await outcomeOf(first)).toBe('backend_unavailable');
  });

  it('stores neither a bad credential nor the text of a good one', async () => {
    platform = () => Promise.reject(new Unauthenticated('unknown'));
    await outcomeOf(first);
    expect(bucket.entries.size).toBe(0);
    platform = async () => ALICE;
    await outcomeOf(first);
    expect(bucket.entries.size).toBe(1);
    expect(JSON.stringify([...bucket.entries])).not.toContain('Bearer');
  });
});
