import { type JWTPayload, SignJWT, UnsecuredJWT } from 'jose';
import { type Principal, Unauthenticated, Unavailable } from '@kimo/backend';
import { EnvReader } from '@kimo/service';
import { FakeIssuer, htmlPage, until } from '@kimo/testing';
import { GenericBackend } from './generic-backend';

const SECRET = 'a-secret-of-thirty-two-characters';
const now = Math.floor(Date.now() / 1_000);
const CLAIMS = { aud: 'kimo', exp: now + 3_600, sub: 'alice', team: 'red' };

const sign = (claims: object, secret = SECRET, alg = 'HS256'): Promise<string> =>
  new SignJWT({ ...CLAIMS, ...claims } as JWTPayload).setProtectedHeader({ alg }).sign(Buffer.from(secret));
const authenticate = (
  token: string,
  settings: Record<string, string> = { KIMO_JWT_SECRET: SECRET },
): Promise<Principal> => new GenericBackend(new EnvReader(settings)).authenticate({ credential: `bearer ${token}` });

describe('the generic backend', () => {
  it.each([
    [{}, { player: 'alice', team: 'red', admin: false }],
    [{ team: undefined }, { team: 'user:alice' }],
    [{ team: null }, { team: 'user:alice' }],
    [{ team: '赤 / team' }, { team: '赤 / team' }],
    [{ aud: ['other', 'kimo'] }, { team: 'red' }],
    [{ admin: true }, { admin: true }],
    [{ admin: 'true' }, { admin: false }],
    [{}, { playerName: undefined, teamName: undefined, validUntil: CLAIMS.exp * 1_000 }],
    [
      { name: 'Alice', team_name: 'blue' },
      { player: 'alice', team: 'red', playerName: 'Alice', teamName: 'blue' },
    ],
    [
      { templates: [], skip_pow: true, not_after: 2e9 },
      { templates: [], skipsProofOfWork: true, notAfter: 2e12 },
    ],
    [
      { templates: null, skip_pow: 'true', not_after: null },
      { templates: undefined, skipsProofOfWork: undefined, notAfter: undefined },
    ],
    [{ name: 'Alice' }, { teamName: undefined }],
    [{ name: 'Alice', team: undefined }, { teamName: 'Alice' }],
    [
      { name: 7, team_name: {} },
      { playerName: undefined, teamName: undefined },
    ],
  ])('reads %j', async (claims, principal) => expect(await authenticate(await sign(claims))).toMatchObject(principal));

  it.each([
    [{ exp: now - 1 }, 'expired'],
    [{ exp: undefined }, '"exp" claim is missing'],
    [{ nbf: now + 600 }, '"nbf"'],
    [{ aud: 'other' }, '"aud"'],
    [{ sub: undefined }, '"sub" claim is missing'],
    [{ sub: 'user:bob' }, '"sub" claim must not start'],
    [{ team: 'user:bob' }, '"team" claim must not start'],
    [{ team: '' }, '"team" claim must be text'],
    [{ templates: 'web' }, '"templates" claim must be a list'],
    [{ templates: [7] }, '"templates" claim must be a list'],
    [{ not_after: '2030-01-01' }, 'Unix seconds'],
    [{ not_after: 2e12 }, 'Unix seconds'],
    [{ team: 7 }, '"team" claim must be text'],
    [{ team: 'x'.repeat(257) }, '"team" claim must be text'],
  ])('refuses %j and says why', async (claims, message) => {
    const error = { code: 'unauthenticated', message: expect.stringContaining(message) };
    await expect(authenticate(await sign(claims))).rejects.toMatchObject(error);
  });

  it('refuses another secret, another algorithm and no signature', async () => {
    const tokens = [await sign({}, `${SECRET}!`), await sign({}, SECRET, 'HS512'), new UnsecuredJWT(CLAIMS).encode()];
    for (const token of tokens) await expect(authenticate(token)).rejects.toBeInstanceOf(Unauthenticated);
  });

  it('uses the secret for HS256 and the JWKS for the rest, and neither for the other', async () => {
    const issuer = await new FakeIssuer().start();
    const both = { KIMO_JWT_SECRET: SECRET, KIMO_JWKS_URL: issuer.url };
    const [signed, shared] = [await issuer.tokenFor(CLAIMS), await sign({})];
    try {
      for (const token of [signed, shared]) expect(await authenticate(token, both)).toMatchObject({ team: 'red' });
      await expect(authenticate(signed)).rejects.toBeInstanceOf(Unauthenticated);
      await expect(authenticate(shared, { KIMO_JWKS_URL: issuer.url })).rejects.toBeInstanceOf(Unauthenticated);
      await expect(authenticate(await new FakeIssuer().tokenFor(CLAIMS), both)).rejects.toBeInstanceOf(Unauthenticated);
    } finally {
      await issuer.stop();
    }
  });
});

describe('the generic backend with a JWKS', () => {
  const ISSUER = 'https://login.example/ours';
  const MINUTE = 60_000;
  let issuer: FakeIssuer;
  let backend: GenericBackend;
  let time: number;
  let token: string;
  const teamOf = async (jwt: string): Promise<string> =>
    (await backend.authenticate({ credential: `Bearer ${jwt}` })).team;

  beforeEach(async () => {
    issuer = await new FakeIssuer().start();
    time = 0;
    const settings = { KIMO_JWT_SECRET: SECRET, KIMO_JWKS_URL: issuer.url, KIMO_JWT_ISSUER: ISSUER };
    backend = new GenericBackend(new EnvReader(settings), { now: () => time });
    token = await issuer.tokenFor({ ...CLAIMS, iss: ISSUER });
  });
  afterEach(() => issuer.stop());

  it("refuses a token that the same keys signed for another issuer, and asks no issuer of the secret's", async () => {
    expect([await teamOf(token), await teamOf(await sign({}))]).toEqual(['red', 'red']);
    await expect(teamOf(await issuer.tokenFor(CLAIMS))).rejects.toThrow('"iss" claim is missing');
    const foreign = await issuer.tokenFor({ ...CLAIMS, iss: 'https://login.example/theirs' });
    await expect(teamOf(foreign)).rejects.toThrow('"iss" claim is not accepted');
  });

  it('does not start with an issuer that it would never check', () => {
    const env = new EnvReader({ KIMO_JWT_SECRET: SECRET, KIMO_JWT_ISSUER: ISSUER });
    expect(() => new GenericBackend(env)).toThrow(/KIMO_JWKS_URL must be set.*KIMO_JWT_ISSUER/);
  });

  it.each<[string, () => unknown]>([
    ['refuses connections', () => issuer.stop()],
    ['answers 503', () => (issuer.fault = () => htmlPage(503, 'Down'))],
    ['answers with a page', () => (issuer.fault = () => htmlPage(200, 'Maintenance'))],
  ])('keeps the last good keys while the URL %s, and calls an unknown key an outage', async (_, breakUrl) => {
    await teamOf(token);
    await breakUrl();
    time += 24 * 60 * MINUTE;
    expect(await teamOf(token)).toBe('red');
    await expect(teamOf(await new FakeIssuer().tokenFor(CLAIMS))).rejects.toBeInstanceOf(Unavailable);
  });

  it('asks a URL that is down at most every 5 s, and drops a withdrawn key once the URL is back', async () => {
    await teamOf(token);
    issuer.fault = () => htmlPage(503, 'Down');
    time += 11 * MINUTE;
    for (let request = 0; request < 5; request++) await teamOf(token);
    expect(issuer.calls).toHaveLength(2);

    issuer.fault = () => ({ status: 200, body: { keys: [] } });
    time += 5_000;
    expect(await teamOf(token)).toBe('red');
    await until(async () => (await teamOf(token).catch((error: unknown) => error)) instanceof Unauthenticated);
  });

  it('refuses a withdrawn key after 10 minutes', async () => {
    await teamOf(token);
    issuer.fault = () => ({ status: 200, body: { keys: [] } });
    time += 9 * MINUTE;
    expect(await teamOf(token)).toBe('red');
    time += MINUTE;
    await expect(teamOf(token)).rejects.toBeInstanceOf(Unauthenticated);
  });

  it('fetches the keys again for a token with a new key', async () => {
    issuer.fault = () => ({ status: 200, body: { keys: [] } });
    await expect(teamOf(token)).rejects.toBeInstanceOf(Unauthenticated);
    issuer.fault = undefined;
    time += 5_000;
    expect(await teamOf(token)).toBe('red');
  });

  it('reports an outage until it has fetched any keys', async () => {
    await issuer.stop();
    await expect(teamOf(token)).rejects.toBeInstanceOf(Unavailable);
    await issuer.start();
    expect(await teamOf(token)).toBe('red');
  });
});
