import type { InstanceView } from '@kimo/contracts';
import { ApiClient, ChallManagerPlugin, eventually, until, useKimo } from '@kimo/testing';
import { type CtfdPlayer, uniqueName, useRealCtfd } from './real-ctfd';

const SECRET = 'the-chall-manager-secret';

// CTFd is real here. The Chall-Manager plugin's requests come from its fake.
describe.each(['teams', 'users'] as const)('the ctfd backend in the mode %s', (mode) => {
  const ctfd = useRealCtfd(mode);
  const world = useKimo({
    env: { KIMO_BACKEND: 'ctfd', KIMO_CHALL_MANAGER_SECRET: SECRET, KIMO_AUTH_CACHE_TTL: '1s' },
    prepare: () => Promise.resolve({ KIMO_CTFD_URL: ctfd.url, KIMO_CTFD_ADMIN_TOKEN: ctfd.adminToken }),
  });
  let challengeId: number;
  let player: CtfdPlayer;
  let api: ApiClient;

  const plugin = (): ChallManagerPlugin => new ChallManagerPlugin(world.stack.adapterUrl(), SECRET);
  const addChallenge = async (): Promise<number> =>
    (
      await ctfd.api<{ id: number }>('POST', '/challenges', {
        name: uniqueName('plain'),
        category: 'web',
        value: 1,
        type: 'standard',
        state: 'visible',
      })
    ).id;
  const instances = async (): Promise<InstanceView[]> =>
    (await world.admin.get<{ items: InstanceView[] }>('/instances')).body.items;

  /** Waits until neither KIMO's API nor the Chall-Manager protocol starts an instance. */
  const expectRefusedBothWays = (): Promise<void> =>
    eventually(async () => {
      const started = await api.post('/instances', { template: 'web' });
      const launched = await plugin().call('POST', '/api/v1/instance', {
        challengeId: `${challengeId}`,
        sourceId: `${player.account.id}`,
      });
      for (const { name } of await instances()) await world.admin.delete(`/instances/${name}`);
      expect([started.status, launched.status]).toEqual([403, 403]);
    });

  beforeAll(async () => {
    await world.template('web');
    challengeId = await addChallenge();
    const binding = { id: `${challengeId}`, scenario: 'web', timeout: '600s' };
    await eventually(async () => expect((await plugin().call('POST', '/api/v1/challenge', binding)).status).toBe(200));
    player = await ctfd.addPlayer('ann');
    api = new ApiClient(world.stack.gatewayUrl(), await ctfd.createToken(await ctfd.logIn(player.name)));
  });

  it('refuses a start during a pause, and after the end although players may view challenges', async () => {
    await ctfd.configure({ paused: true });
    await expectRefusedBothWays();
    await ctfd.resetEvent();
    await eventually(() => api.start('web'));
    await ctfd.configure({ end: Math.floor(Date.now() / 1_000) - 1 });
    await expectRefusedBothWays();
  });

  it('refuses a challenge that has an unsolved prerequisite, or is hidden', async () => {
    await eventually(() => api.start('web'));
    const path = `/challenges/${challengeId}`;
    await ctfd.api('PATCH', path, { requirements: { prerequisites: [await addChallenge()] } });
    await expectRefusedBothWays();
    await ctfd.api('PATCH', path, { requirements: { prerequisites: [] }, state: 'hidden' });
    expect((await api.post('/instances', { template: 'web' })).status).toBe(403);
    await ctfd.api('PATCH', path, { state: 'visible' });
  });

  it("gives an instance the account's name and the binding's timeout, and stops it after a ban", async () => {
    const { teamName, startedAt, expiresAt } = await eventually(() => api.start('web'));
    expect([teamName, Date.parse(expiresAt ?? '') - Date.parse(startedAt ?? '')]).toEqual([
      player.account.name,
      600_000,
    ]);
    await ctfd.api('PATCH', player.account.path, { banned: true });
    await until(async () => (await instances()).length === 0);
    await expectRefusedBothWays();
  });
});
