import { Forbidden, type Principal } from '@kimo/backend';
import { EnvReader } from '@kimo/service';
import { FakeRctf } from '@kimo/testing';
import { RctfBackend } from './rctf-backend';

describe('the rctf backend', () => {
  let rctf: FakeRctf;
  let backend: RctfBackend;
  const authenticate = (token: string): Promise<Principal> =>
    backend.authenticate({ credential: `bearer ${token}` }, new AbortController().signal);

  async function startRctf(fork: 'redpwn' | 'otter-sec'): Promise<void> {
    rctf = await new FakeRctf(fork).start();
    backend = new RctfBackend(new EnvReader({ KIMO_RCTF_URL: rctf.url }));
  }
  afterEach(() => rctf.stop());

  it.each(['redpwn', 'otter-sec'] as const)("takes %s's auth token and team token for the same team", async (fork) => {
    await startRctf(fork);
    const { authToken, teamToken } = rctf.register({ id: 'red' });
    for (const token of [authToken, teamToken, encodeURIComponent(teamToken)])
      expect(await authenticate(token)).toEqual({
        player: 'red',
        team: 'red',
        admin: false,
        playerName: 'team red',
        teamName: 'team red',
      });
  });

  it('finds a ban that only the v2 API shows, and then asks that API alone', async () => {
    await startRctf('otter-sec');
    const { authToken } = rctf.register({ id: 'red', banned: true });
    await expect(authenticate(authToken)).rejects.toBeInstanceOf(Forbidden);
    await expect(authenticate(authToken)).rejects.toBeInstanceOf(Forbidden);
    expect(rctf.calls.map(({ path }) => path.split('/')[2])).toEqual(['v1', 'v2', 'v2']);
  });

  it.each([
    [1 | 4, false],
    [2, true],
    [63, true],
  ])('reads the permissions %d as admin: %s', async (perms, admin) => {
    await startRctf('otter-sec');
    expect(await authenticate(rctf.register({ id: 'staff', perms }).authToken)).toMatchObject({ admin });
  });

  it.each([
    [401, { kind: 'badNotStarted' }, { code: 'forbidden' }],
    [401, { kind: 'badEnded' }, { code: 'forbidden' }],
    [429, { kind: 'badRateLimit', data: { timeLeft: 2_500 } }, { details: { retryAfterSeconds: 3 } }],
    [401, { kind: 'badSomethingNew' }, { code: 'backend_unavailable' }],
  ])('goes by the kind of a %d %j', async (status, body, error) => {
    await startRctf('redpwn');
    rctf.fault = () => ({ status, body });
    await expect(authenticate('token')).rejects.toMatchObject(error);
  });
});
