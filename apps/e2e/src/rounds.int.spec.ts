import type { ChallengeSetView, InstanceView } from '@kimo/contracts';
import type { SetSpec } from '@kimo/crd';
import { claimableRevisionOf } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { eventually, until, useKimo } from '@kimo/testing';

const kimo = useKimo({ env: { KIMO_REQUIRE_SET: 'true' } });

const HOUR = 3_600_000;
const inMs = (ms: number): string => toTimestamp(Date.now() + ms);
const round = (name: string, spec: SetSpec): Promise<unknown> => kimo.sets.create({ metadata: { name }, spec });
const reschedule = (name: string, schedule: SetSpec['schedule']): Promise<string> =>
  kimo.kubectl(['patch', 'cset', name, '--type=merge', '-p', JSON.stringify({ spec: { schedule } })]);
const statusFor = async (template: string): Promise<number> =>
  (await kimo.as({ team: 'red' }).get(`/templates/${template}`)).status;
const viewOf = async (name: string): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
const waitForExpiry = (name: string): Promise<InstanceView> =>
  until(() => kimo.eventsOf(name).find(({ type }) => type.endsWith('.expired'))?.data);

it('hides a closed template, but lets an admin preview it', async () => {
  await Promise.all([kimo.template('later'), kimo.template('unlisted')]);
  await round('tomorrow', { challenges: ['later', 'ghost'], schedule: { startAt: inMs(24 * HOUR) } });
  await eventually(async () =>
    expect((await kimo.sets.get('tomorrow'))?.status).toMatchObject({
      active: false,
      message: expect.stringMatching(/Opens at .* do not exist: ghost\.$/),
    }),
  );
  const player = kimo.as({ team: 'red' });
  const unknown = await player.post('/instances', { template: 'ghost' });
  for (const template of ['later', 'unlisted']) {
    expect(await player.post('/instances', { template })).toMatchObject({ status: 404, body: unknown.body });
    expect([await statusFor(template), (await player.get(`/pow/challenge?template=${template}`)).status]).toEqual([
      404, 404,
    ]);
  }
  const preview = await kimo.admin.start('later', { preview: true });
  expect((await kimo.admin.post('/instances', { template: 'later' })).status).toBe(404);
  const sets = await until(async () =>
    (await player.get<{ items: ChallengeSetView[] }>('/sets')).body.items.find(({ name }) => name === 'tomorrow'),
  );
  expect([sets.challenges, (await player.get('/templates')).body, (await player.get('/instances')).body]).toEqual([
    [],
    { items: [] },
    { items: [] },
  ]);

  await kimo.template('ghost');
  await eventually(async () => expect((await kimo.sets.get('tomorrow'))?.status?.message).not.toContain('ghost'));
  expect((await kimo.instances.get(preview.name))?.status?.phase).toBe('Running');
});

it('opens and closes by the clock alone, and ends its instances', async () => {
  await kimo.template('timed');
  const startAt = inMs(4_000);
  await round('sprint', { challenges: ['timed'], schedule: { startAt } });
  // An instance that is applied before its round opens waits for the round.
  await kimo.instances.create({ metadata: { name: 'early-bird' }, spec: { templateRef: 'timed', team: 'blue' } });
  await until(async () => (await statusFor('timed')) === 200);
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(startAt));
  await until(async () => (await kimo.sets.get('sprint'))?.status?.active);
  const { name } = await kimo.as({ team: 'red' }).start('timed');
  const creating = await until(() => kimo.eventsOf('early-bird').find(({ type }) => type.endsWith('.creating')));
  expect(creating.time >= startAt).toBe(true);

  // A controller that first sees the end after it has passed sends no warning, so the warnings come first.
  await reschedule('sprint', { endAt: inMs(59_000) });
  for (const each of [name, 'early-bird']) await until(() => kimo.webhook.kindsOf(each).includes('expiring'));
  const endAt = inMs(4_000);
  await reschedule('sprint', { endAt });
  for (const each of [name, 'early-bird']) {
    expect(await waitForExpiry(each)).toMatchObject({ phase: 'Expired', reason: 'RoundClosed', expiresAt: endAt });
    expect(kimo.webhook.kindsOf(each).slice(-2)).toEqual(['expiring', 'expired']);
    expect((kimo.eventsOf(each).at(-1)?.time ?? '') >= endAt).toBe(true);
    await eventually(async () => expect(await kimo.leftovers(each)).toEqual([]));
  }
  expect(await statusFor('timed')).toBe(404);
  await until(async () => (await kimo.sets.get('sprint'))?.status?.active === false);
});

it('keeps a template open until the last of its sets closes', async () => {
  await Promise.all([kimo.template('twice'), kimo.template('once')]);
  await Promise.all([round('one', { challenges: ['twice', 'once'] }), round('two', { challenges: ['twice'] })]);
  await until(async () => (await statusFor('once')) === 200);
  const [kept, ended] = [await kimo.as({ team: 'red' }).start('twice'), await kimo.as({ team: 'red' }).start('once')];
  await reschedule('one', { endAt: inMs(-1) });
  await waitForExpiry(ended.name);
  expect((await kimo.instances.get(kept.name))?.status?.phase).toBe('Running');
  await kimo.kubectl(['delete', 'cset', 'two']);
  expect(await waitForExpiry(kept.name)).toMatchObject({ reason: 'RoundClosed' });
});

it('keeps the expiry within the round, wherever the round is moved', async () => {
  const endAt = inMs(120_000);
  await round('short', { challenges: ['cold', 'warm', 'lobby'], schedule: { endAt } });
  await Promise.all([
    kimo.template('cold', { ttl: '10m' }),
    kimo.template('warm', { ttl: '10m', pool: { size: 1 } }),
    kimo.template('lobby', { instanceMode: 'shared', shared: { alwaysOn: true } }),
  ]);
  await until(async () => (await kimo.instances.list()).some((each) => claimableRevisionOf(each)));
  const team = kimo.as({ team: 'green' });
  const [cold, warm, lobby] = [await team.start('cold'), await team.start('warm'), await team.start('lobby')];
  const preview = await kimo.admin.start('cold', { preview: true });
  const afterTtl = ({ startedAt }: InstanceView): string => toTimestamp(Date.parse(startedAt ?? '') + 600_000);
  expect([cold, warm, lobby, preview].map(({ expiresAt }) => expiresAt)).toEqual([
    endAt,
    endAt,
    null,
    afterTtl(preview),
  ]);
  const lastEventIs = (instance: InstanceView, kind: string, expiresAt: string): Promise<void> =>
    eventually(() =>
      expect(kimo.eventsOf(instance.name).at(-1)).toMatchObject({
        type: expect.stringContaining(kind),
        data: { expiresAt },
      }),
    );
  for (const instance of [cold, warm]) await lastEventIs(instance, 'running', endAt);

  const path = `/instances/${cold.name}/extend`;
  const refusal = { code: 'lifetime_exhausted', detail: expect.stringContaining(`round closes at ${endAt}`) };
  for (const reply of [await team.patch(path), await kimo.admin.patch(path, { ttl: '1h' })])
    expect(reply).toMatchObject({ status: 409, body: refusal });

  await reschedule('short', { endAt: inMs(HOUR) });
  await lastEventIs(warm, 'extended', afterTtl(warm));
  expect((await team.patch(path)).status).toBe(200);

  const soon = inMs(59_000);
  await reschedule('short', { endAt: soon });
  await lastEventIs(warm, 'expiring', soon);
  await eventually(async () => expect(await viewOf(cold.name)).toMatchObject({ phase: 'Expiring', expiresAt: soon }));
  for (const exempt of [lobby, preview])
    expect(await viewOf(exempt.name)).toMatchObject({ phase: 'Running', expiresAt: exempt.expiresAt });

  await reschedule('short', { endAt: inMs(HOUR) });
  await lastEventIs(warm, 'running', afterTtl(warm));
});

it('ends no instance at an old closing time while the lifecycle controller is down', async () => {
  await Promise.all([kimo.template('moved'), round('overtime', { challenges: ['moved'] })]);
  await until(async () => (await statusFor('moved')) === 200);
  const team = kimo.as({ team: 'gold' });
  const { name } = await team.start('moved');
  const lifecycle = kimo.stack.replica('lifecycle-controller');
  await lifecycle.stop();
  // The status as it is when a round is prolonged, and its old end passes, during the outage.
  const status = JSON.stringify({ status: { closesAt: inMs(-1_000) } });
  await kimo.kubectl(['patch', 'challengeinstance', name, '--subresource=status', '--type=merge', '-p', status]);
  await until(async () => (await kimo.instances.get(name))?.status?.phase === 'Expiring');
  expect((await viewOf(name)).phase).toBe('Running');
  await lifecycle.start();
  await until(async () => (await kimo.instances.get(name))?.status?.phase === 'Running');
});

it('hides an instance that was applied ahead of its round, whatever it waits for', async () => {
  await kimo.instances.create({ metadata: { name: 'secret-for-teal' }, spec: { templateRef: 'secret', team: 'teal' } });
  await until(async () => (await kimo.instances.get('secret-for-teal'))?.status?.reason === 'TemplateMissing');
  expect((await kimo.as({ team: 'teal' }).get('/instances/secret-for-teal')).status).toBe(404);
});
