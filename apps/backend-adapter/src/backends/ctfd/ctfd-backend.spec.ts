import {
  type Backend,
  Forbidden,
  type Principal,
  TemplateForbidden,
  Unauthenticated,
  Unavailable,
} from '@kimo/backend';
import { EnvReader } from '@kimo/service';
import { anEvent, type CtfdUser, FakeCtfd, htmlPage } from '@kimo/testing';
import { CHALLENGE_ID_ANNOTATION, CtfdBackend } from './ctfd-backend';

describe('the ctfd backend', () => {
  const signal = new AbortController().signal;
  const alice = { id: 2, team: 1 };
  let ctfd: FakeCtfd;
  const backend = (path = ''): Backend => new CtfdBackend(new EnvReader({ KIMO_CTFD_URL: ctfd.url + path }));

  function authenticate(user: CtfdUser, challenge?: string): Promise<Principal> {
    const annotations = challenge === undefined ? {} : { [CHALLENGE_ID_ANNOTATION]: challenge };
    const template = { name: 'web', annotations: annotations as Record<string, string> };
    return backend().authenticate({ credential: `Token ${ctfd.tokenFor(user)}`, template }, signal);
  }

  beforeEach(async () => (ctfd = await new FakeCtfd().start()));
  afterEach(() => ctfd.stop());

  it("names a team by CTFd's id, and opens one session for the look-up", async () => {
    expect(await authenticate(alice)).toEqual({
      player: '2',
      team: '1',
      admin: false,
      playerName: 'user 2',
      teamName: 'team 1',
    });
    expect(ctfd.sessions.size).toBe(1);
  });

  it('makes the user the owner in user mode, whatever team is left over', async () => {
    ctfd.mode = 'users';
    expect(await authenticate(alice)).toEqual({
      player: '2',
      team: '2',
      admin: false,
      playerName: 'user 2',
      teamName: 'user 2',
    });
  });

  it('does not take admin 1 without a team for team 1', async () => {
    expect(await authenticate({ id: 1, admin: true })).toEqual({
      player: '1',
      team: 'user:1',
      admin: true,
      playerName: 'user 1',
      teamName: 'user 1',
    });
  });

  it.each([
    ['without a team', { id: 3 }, 'team'],
    ['who is banned', { ...alice, banned: true }, 'banned'],
    ['whose team is banned', { id: 3, team: 9 }, 'banned'],
    ['who is a banned admin', { id: 1, admin: true, banned: true }, 'banned'],
    ['who must change password', { ...alice, mustChangePassword: true }, 'password'],
  ])('forbids a user %s', async (_, user, word) => {
    ctfd.bannedTeams.add(9);
    await expect(authenticate(user)).rejects.toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining(word),
    });
  });

  it('refuses an expired token', () =>
    expect(authenticate({ ...alice, expired: true })).rejects.toBeInstanceOf(Unauthenticated));

  it("gives the next expiry of the account's tokens, and asks for the list again only after that", async () => {
    let now = Date.parse('2030-01-01T12:00:00Z');
    const expiring = new CtfdBackend(new EnvReader({ KIMO_CTFD_URL: ctfd.url }), { now: () => now });
    const tokenExpirations = ['2030-03-01T00:00:00+00:00', '2029-01-01T00:00:00+00:00', '2030-01-02T00:00:00'];
    const credential = `Token ${ctfd.tokenFor({ ...alice, tokenExpirations })}`;
    const validUntil = async (): Promise<unknown> => (await expiring.authenticate({ credential }, signal)).validUntil;
    expect([await validUntil(), await validUntil()]).toEqual(Array(2).fill(Date.parse('2030-01-02T00:00:00Z')));
    expect(ctfd.calls.filter(({ path }) => path === '/api/v1/tokens')).toHaveLength(1);
    now = Date.parse('2030-01-02T00:00:00Z');
    expect(await validUntil()).toBe(Date.parse('2030-03-01T00:00:00Z'));
  });

  it('lets in a player who may not list tokens', async () => {
    ctfd.fault = ({ path }) =>
      path === '/api/v1/tokens' ? { status: 403, body: { message: 'Unverified' } } : undefined;
    expect(await authenticate(alice)).toMatchObject({ team: '1', validUntil: undefined });
  });

  it('lets a player start only what CTFd would open', async () => {
    ctfd.challenges.set(1, 'open').set(2, 'hidden').set(3, 'locked').set(4, 'anonymized');
    await expect(authenticate(alice, '1')).resolves.toMatchObject({ team: '1' });
    for (const id of ['2', '3', '4', '5'])
      await expect(authenticate(alice, id)).rejects.toBeInstanceOf(TemplateForbidden);
    ctfd.hasStarted = false;
    await expect(authenticate(alice, '1')).rejects.toBeInstanceOf(Forbidden);
    await expect(authenticate({ id: 1, admin: true }, '2')).resolves.toMatchObject({ admin: true });
  });

  it.each(['', 'web', '../users/me'])('opens nothing for the annotation %j, and names it', async (id) => {
    await expect(authenticate(alice, id)).rejects.toThrow(CHALLENGE_ID_ANNOTATION);
  });

  it.each([
    ['/api/v1/teams/me', htmlPage(404, 'Not found')],
    ['/api/v1/teams/me', htmlPage(403, 'Blocked')],
    ['/api/v1/configs/user_mode', htmlPage(200, 'Login')],
    ['/api/v1/challenges/1', htmlPage(200, 'Login')],
    ['/api/v1/challenges/1', htmlPage(404, 'Not found')],
  ])('takes an HTML page at %s for an outage', async (path, answer) => {
    ctfd.challenges.set(1, 'open');
    ctfd.fault = (call) => (call.path === path ? answer : undefined);
    await expect(authenticate(alice, '1')).rejects.toBeInstanceOf(Unavailable);
  });

  it('lets nobody in when a proxy drops the cookie that shows a ban', async () => {
    ctfd.fault = () => ({ status: 200, body: { success: true, data: { id: 2 } } });
    await expect(authenticate(alice)).rejects.toBeInstanceOf(Unavailable);
  });

  it("keeps the path of CTFd's URL", async () => {
    await expect(backend('/ctf/').authenticate({ credential: 'Bearer x' }, signal)).rejects.toThrow();
    expect(ctfd.calls.map(({ path }) => path)).toEqual(['/ctf/api/v1/users/me']);
  });

  it('tells CTFd of no event', async () => {
    await backend().notify(anEvent('web-1'), signal);
    expect(ctfd.calls).toEqual([]);
  });
});
