import type { InstanceView } from '@kimo/contracts';
import { ApiClient, ChallManagerPlugin, eventually, FakeCtfd, until, useKimo } from '@kimo/testing';
import { kimo, settingsOf } from '../cli/kimo-command';

const SECRET = 'the-chall-manager-secret';
const ctfd = new FakeCtfd();
const world = useKimo({
  env: { KIMO_BACKEND: 'ctfd', KIMO_CHALL_MANAGER_SECRET: SECRET },
  prepare: async () => ({
    KIMO_CTFD_URL: (await ctfd.start()).url,
    KIMO_CTFD_ADMIN_TOKEN: ctfd.tokenFor({ id: 1, admin: true }),
  }),
});
const until5Minutes = new Date(Date.now() + 300_000).toISOString();

const plugin = (): ChallManagerPlugin => new ChallManagerPlugin(world.stack.adapterUrl(), SECRET);
const as = (team: number): ApiClient =>
  new ApiClient(world.stack.gatewayUrl(), ctfd.tokenFor({ id: 100 + team, team }));
const liveOf = async (team: number): Promise<InstanceView[]> =>
  (await world.admin.get<{ items: InstanceView[] }>(`/instances?team=${team}`)).body.items;

let lastTeam = 10;
/** The statuses of a start through KIMO's API and of a launch through the plugin, each by a new team. */
async function startBothWays(): Promise<number[]> {
  const started = await as(++lastTeam).post('/instances', { template: 'timed' });
  const launched = await plugin().call('POST', '/api/v1/instance', { challengeId: '1', sourceId: `${++lastTeam}` });
  return [started.status, launched.status];
}

beforeAll(async () => {
  const bindings = [
    { id: '1', scenario: 'timed', timeout: '600s' },
    { id: '2', scenario: 'limited', until: until5Minutes },
  ];
  for (const binding of bindings) {
    ctfd.challenges.set(Number(binding.id), 'open');
    await world.template(binding.scenario);
    await eventually(async () => expect((await plugin().call('POST', '/api/v1/challenge', binding)).status).toBe(200));
  }
});
afterAll(() => ctfd.stop());

it("holds a start through KIMO's API to the binding's timeout and until, and to what CTFd hides", async () => {
  const { startedAt, expiresAt } = await as(2).start('timed');
  expect(Date.parse(expiresAt ?? '') - Date.parse(startedAt ?? '')).toBe(600_000);
  expect(await as(2).start('limited')).toMatchObject({ expiresAt: until5Minutes, teamName: 'team 2' });
  ctfd.challenges.set(2, 'hidden');
  expect((await as(3).post('/instances', { template: 'limited' })).status).toBe(403);
});

it('lists the teams by name, and the CLI finds their instances by name', async () => {
  await eventually(async () =>
    expect((await world.admin.get('/admin/teams')).body).toEqual({ items: [{ team: '2', teamName: 'team 2' }] }),
  );
  await plugin().call('POST', '/api/v1/instance', { challengeId: '1', sourceId: '4' });
  const { stdout } = await kimo(['instances', 'list', '--team', 'Team 4'], settingsOf(world));
  expect(stdout).toContain('team 4 (4)');
  expect(stdout).not.toContain('team 2');
});

it("stops a banned team's instances, and refuses its launches", async () => {
  ctfd.bannedTeams.add(2);
  await until(async () => (await liveOf(2)).length === 0);
  expect((await plugin().call('POST', '/api/v1/instance', { challengeId: '1', sourceId: '2' })).status).toBe(403);
  expect(await liveOf(4)).toHaveLength(1);
});

it('refuses both ways in while the event is paused, and after it has ended', async () => {
  ctfd.isPaused = true;
  await eventually(async () => expect(await startBothWays()).toEqual([403, 403]));
  ctfd.isPaused = false;
  await eventually(async () => expect(await startBothWays()).not.toContain(403));
  ctfd.endsAt = Math.floor(Date.now() / 1_000);
  await eventually(async () => expect(await startBothWays()).toEqual([403, 403]));
});
