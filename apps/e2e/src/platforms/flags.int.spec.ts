import { SignJWT } from 'jose';
import type { FlagReport, SharedFlag } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import { INSTANCE_FLAG_KEY, instanceSecretName } from '@kimo/domain';
import { secretValue } from '@kimo/kube';
import type { Caller } from '@kimo/stack';
import { ApiClient, eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { kimo, settingsOf } from '../cli/kimo-command';

const world = useKimo();
const container = { flag: { env: 'FLAG' } };
const personal = { flagSecretRef: { name: 'pattern' }, flagMode: 'perInstance', container } as const;
const [correct, incorrect] = [{ result: 'correct' }, { result: 'incorrect' }];

async function flagOf(name: string): Promise<string> {
  const secret = await world.secrets.get(instanceSecretName(await until(() => world.instances.get(name))));
  return until(() => secretValue(secret, INSTANCE_FLAG_KEY), { timeoutMs: 0 });
}

/** Waits for the event too, as the adapter has then heard of the instance. */
async function start(template: string, caller: Caller): Promise<{ name: string; flag: string }> {
  const { name } = await world.as(caller).start(template);
  await until(() => world.webhook.kindsOf(name).includes('running'));
  return { name, flag: await flagOf(name) };
}

async function verify(template: string, team: string, flag: string, more: object = {}): Promise<unknown> {
  return (await world.adapter.post('/flags/verify', { template, team, flag, ...more })).body;
}

const gone = (name: string): Promise<boolean> => until(async () => !(await world.instances.get(name)));

async function stop(name: string): Promise<void> {
  await world.admin.delete(`/instances/${name}`);
  await gone(name);
}

/** Waits until the template has a revision with the new flag. */
async function changeFlag(template: string, flag: string): Promise<void> {
  const revisionOf = async (): Promise<unknown> => (await world.templates.get(template))?.status?.revision;
  const before = await revisionOf();
  await world.secrets.patch(await until(() => world.secrets.get(template)), { stringData: { flag } });
  await until(async () => (await revisionOf()) !== before);
}

/** Waits until the instance's status lists this many flags, and gives the present one. */
async function nextFlagOf(name: string, count: number): Promise<string> {
  await until(async () => (await world.instances.get(name))?.status?.issuedFlags?.length === count);
  return flagOf(name);
}

/** Deletes the instance's Secret, and gives the flag of the Secret that KIMO makes in its place. */
async function rebuildSecret(name: string): Promise<string> {
  const instance = await until(() => world.instances.get(name));
  await world.secrets.delete(await until(() => world.secrets.get(instanceSecretName(instance))));
  return nextFlagOf(name, (instance.status?.issuedFlags?.length ?? 0) + 1);
}

/** A template whose static flag is `flag{<name> 1}`, in a Secret of the same name. */
async function staticTemplate(name: string, overrides: TemplateOverrides = { container }): Promise<void> {
  await world.secret(name, `flag{${name} 1}`);
  await world.template(name, { flagSecretRef: { name }, ...overrides });
}

beforeAll(async () => {
  await Promise.all([world.secret('pattern', 'flag{base}'), world.secret('static', 'flag{static}\n')]);
  await Promise.all([
    world.template('own', personal),
    world.template('brief', personal),
    world.template('solo', { ...personal, instanceMode: 'perPlayer' }),
    world.template('pooled', { ...personal, pool: { size: 1 } }),
    world.template('same', { flagSecretRef: { name: 'static' }, container }),
    staticTemplate('common', { container, instanceMode: 'shared' }),
    world.template('edited', personal),
    staticTemplate('lobby', { container, instanceMode: 'shared' }),
    staticTemplate('rotated'),
    staticTemplate('each', { container, instanceMode: 'perPlayer' }),
    staticTemplate('baked', {}),
    staticTemplate('leaked'),
  ]);
});

describe('POST /flags/verify', () => {
  it('needs the admin token, and names the field at fault', async () => {
    const body = { template: 'own', team: 'red', flag: 'x' };
    const player = new ApiClient(world.adapter.url, world.as({ team: 'red' }).token);
    expect((await player.post('/flags/verify', body)).status).toBe(401);
    for (const bad of [{ team: '' }, { flag: 7 }, { template: 'No!' }, { stop: 'yes' }, { teem: 'red' }]) {
      expect(await world.adapter.post('/flags/verify', { ...body, ...bad })).toMatchObject({
        status: 400,
        body: { detail: expect.stringContaining(Object.keys(bad).join()) },
      });
    }
    expect(await verify('nowhere', 'red', 'x')).toMatchObject({ status: 404 });
  });

  it("tells a team's own flag from another's and from a guess, and records each sharing once", async () => {
    const [red, blue] = await Promise.all([start('own', { team: 'red' }), start('own', { team: 'blue' })]);
    expect(await verify('own', 'red', red.flag)).toEqual(correct);
    expect(await verify('own', 'red', red.flag, { player: 'a teammate' })).toEqual(correct);
    for (const guess of ['', 'flag{base}', red.flag.toUpperCase()])
      expect(await verify('own', 'red', guess)).toEqual(incorrect);
    expect(await verify('solo', 'red', red.flag)).toEqual(incorrect);

    const issuedTo = { instance: blue.name, team: 'blue', player: 'blue-player' };
    const issuedAt = expect.stringMatching(/^\d{4}-/);
    for (const stop of [false, true])
      expect(await verify('own', 'red', blue.flag, { stop })).toEqual({ result: 'shared', issuedTo, issuedAt });
    expect((await world.admin.get<{ items: SharedFlag[] }>('/admin/shared-flags')).body.items).toEqual([
      { template: 'own', time: expect.any(String), submittedBy: { team: 'red', player: null }, issuedTo, issuedAt },
    ]);
    for (const { name } of [red, blue])
      expect((await world.admin.get(`/instances/${name}`)).body).toMatchObject({ phase: 'Running' });
    expect(world.stack.replica('backend-adapter').log() + JSON.stringify(world.webhook.events)).not.toMatch(/flag\{/i);
  });

  it("tells teammates apart in perPlayer mode, and stops the solver's instance alone", async () => {
    const ann = await start('solo', { team: 'green', player: 'ann' });
    const ben = await start('solo', { team: 'green', player: 'ben' });
    expect(await verify('solo', 'green', ann.flag, { player: 'ben' })).toMatchObject({ issuedTo: { player: 'ann' } });
    expect(await verify('solo', 'green', ann.flag, { player: 'ann', stop: true })).toEqual(correct);
    await gone(ann.name);
    expect(await verify('solo', 'green', ann.flag, { player: 'ann', stop: true })).toEqual(correct);
    expect((await world.admin.get(`/instances/${ben.name}`)).body).toMatchObject({ phase: 'Running' });
  });

  it("counts a spare's flag only once a team has claimed it", async () => {
    const spare = await until(async () =>
      (await world.instances.list()).find(
        ({ spec, status }) => spec.templateRef === 'pooled' && status?.phase === 'Running',
      ),
    );
    const flag = await flagOf(spare.metadata.name);
    expect(await verify('pooled', 'pink', flag)).toEqual(incorrect);
    expect(await start('pooled', { team: 'pink' })).toEqual({ name: spare.metadata.name, flag });
    expect(await verify('pooled', 'pink', flag)).toEqual(correct);
  });

  it('takes a static flag from anyone, and after a change still from a team that runs with the old one', async () => {
    const { name } = await start('same', { team: 'grey' });
    expect(await verify('same', 'anyone', 'flag{static}')).toEqual(correct);
    await world.secrets.patch(await until(() => world.secrets.get('static')), { stringData: { flag: 'flag{new}' } });
    expect(await verify('same', 'anyone', 'flag{new}')).toEqual(correct);
    expect(await verify('same', 'anyone', 'flag{static}')).toEqual(incorrect);
    expect(await verify('same', 'grey', 'flag{static}', { stop: true })).toEqual(correct);
    await gone(name);
    expect(await verify('same', 'grey', 'flag{static}')).toEqual(correct);
  });

  it('is served by the gateway too, to admins only', async () => {
    const { flag } = await start('own', { team: 'lime' });
    const body = { template: 'own', team: 'lime', flag };
    const onGateway = (more: object, caller = world.admin): Promise<unknown> =>
      caller.post('/admin/flags/verify', { ...body, ...more });
    expect(await onGateway({})).toMatchObject({ status: 200, body: correct });
    expect(await onGateway({ flag: 'x' })).toMatchObject({ status: 200, body: incorrect });
    expect(await onGateway({ team: 'red' })).toMatchObject({ body: { result: 'shared', issuedTo: { team: 'lime' } } });
    expect(await onGateway({ template: 'nowhere' })).toMatchObject({ status: 404 });
    expect(await onGateway({ flag: 'x'.repeat(16_385) })).toMatchObject({ status: 400 });
    expect(await onGateway({}, world.as({ team: 'lime' }))).toMatchObject({ status: 403 });
    for (const route of ['lookup', 'revoke'])
      expect((await world.as({ team: 'lime' }).post(`/admin/flags/${route}`, { flag })).status).toBe(403);
  });
});

describe('a flag that was handed out stays correct', () => {
  it("for every team, if it was a shared instance's", async () => {
    const [lobby, common] = await Promise.all([start('lobby', { team: 'red' }), start('common', { team: 'red' })]);
    await changeFlag('lobby', 'flag{lobby 2}');
    const verdicts = (): Promise<unknown[]> =>
      Promise.all([verify('lobby', 'anyone', lobby.flag), verify('common', 'anyone', common.flag)]);
    expect(await verdicts()).toEqual([correct, correct]);
    await Promise.all([stop(lobby.name), stop(common.name)]);
    expect(await verdicts()).toEqual([correct, correct]);
    expect(await verify('own', 'anyone', common.flag)).toEqual(incorrect);
  });

  it("after a reset, a rebuilt Secret and the template's deletion, and never accuses a team", async () => {
    const { name, flag } = await start('rotated', { team: 'navy' });
    await changeFlag('rotated', 'flag{rotated 2}');
    await world.admin.post(`/instances/${name}/reset`);
    const flags = [flag, await nextFlagOf(name, 2)];
    await changeFlag('rotated', 'flag{rotated 3}');
    flags.push(await rebuildSecret(name));
    await changeFlag('rotated', 'flag{rotated 4}');
    expect(flags).toEqual([1, 2, 3].map((n) => `flag{rotated ${n}}`));
    for (const each of flags) {
      await eventually(async () => expect(await verify('rotated', 'navy', each)).toEqual(correct));
      expect(await verify('rotated', 'other', each)).toEqual(incorrect);
    }

    await world.templates.delete(await until(() => world.templates.get('rotated')));
    await gone(name);
    for (const each of flags) expect(await verify('rotated', 'navy', each)).toEqual(correct);
  });

  it('after its Secret is rebuilt and its instance ends, all while NATS is down', async () => {
    const { name, flag } = await start('own', { team: 'plum' });
    await world.stack.nats.kill();
    const flags = [flag, await rebuildSecret(name), await rebuildSecret(name)];
    expect(new Set(flags).size).toBe(3);
    await world.instances.delete(await until(() => world.instances.get(name)));
    await world.stack.nats.start();
    await gone(name);
    for (const each of flags) {
      await eventually(async () => expect(await verify('own', 'plum', each)).toEqual(correct));
      expect(await verify('own', 'red', each)).toMatchObject({ result: 'shared', issuedTo: { team: 'plum' } });
    }
    await until(async () => (await world.admin.get('/admin/shared-flags')).status === 200);
  });

  it('for each teammate who was given the same one, and if it is built into the image', async () => {
    const started = await Promise.all([
      ...['ann', 'ben'].map((player) => world.as({ team: 'gold', player }).start('each')),
      world.as({ team: 'gold' }).start('baked'),
    ]);
    await Promise.all([changeFlag('each', 'flag{each 2}'), changeFlag('baked', 'flag{baked 2}')]);
    await Promise.all(started.map(({ name }) => stop(name)));
    for (const player of ['ann', 'ben'])
      expect(await verify('each', 'gold', 'flag{each 1}', { player })).toEqual(correct);
    expect(await verify('baked', 'gold', 'flag{baked 1}')).toEqual(correct);
    expect(await verify('baked', 'other', 'flag{baked 1}')).toEqual(incorrect);
  });

  it('for the whole team after its template has become perPlayer', async () => {
    const { name, flag } = await start('edited', { team: 'rose', player: 'ann' });
    await world.kubectl([
      'patch',
      'challengetemplate',
      'edited',
      '--type=merge',
      '-p={"spec":{"instanceMode":"perPlayer"}}',
    ]);
    await stop(name);
    expect(await verify('edited', 'rose', flag, { player: 'ben' })).toEqual(correct);
  });
});

describe('kimo flags', () => {
  const run = (line: string, input?: string) => kimo<FlagReport>(`flags ${line}`, settingsOf(world), input);

  function withNames(team: string, claims: object): ApiClient {
    const token = new SignJWT({ team, sub: 'u1', aud: 'kimo', ...claims }).setProtectedHeader({ alg: 'HS256' });
    const secret = Buffer.from(world.stack.secrets.jwtSecret);
    return new ApiClient(world.stack.gatewayUrl(), token.setExpirationTime('1h').sign(secret));
  }

  it.each(['own', 'pooled'])(
    'names the team that was given a flag of %s, as its view and events do',
    async (template) => {
      const isReadySpare = ({ spec, status }: ChallengeInstance): boolean =>
        spec.templateRef === 'pooled' && !spec.team && status?.phase === 'Running';
      await until(async () => (await world.instances.list()).some(isReadySpare));
      const names = { teamName: 'Équipe 赤', playerName: 'Ann' };
      const requestedAt = Math.floor(Date.now() / 1_000) * 1_000;
      const view = await withNames('t1', { name: 'Ann', team_name: ' Équipe 赤\n' }).start(template);
      expect(view).toMatchObject({ team: 't1', player: 'u1', ...names });
      const flag = await flagOf(view.name);
      await stop(view.name);
      await until(() => world.webhook.kindsOf(view.name).includes('deleted'));
      for (const { data } of world.eventsOf(view.name)) expect(data).toMatchObject(names);

      const [json, table] = await Promise.all([run(`lookup ${flag} --json`), run('lookup -', ` ${flag}\r\n`)]);
      const recipient = {
        template,
        team: 't1',
        player: 'u1',
        ...names,
        instance: view.name,
        issuedAt: expect.any(String),
      };
      expect(json.json).toEqual({
        issuedTo: [recipient],
        total: 1,
        staticFlagOf: [],
        liveInstances: [],
        revokedAt: null,
      });
      expect(Date.parse(json.json.issuedTo[0]?.issuedAt ?? '')).toBeGreaterThanOrEqual(requestedAt);
      expect(table.stdout).toMatch(new RegExp(`${template} +Équipe 赤 \\(t1\\) +Ann \\(u1\\) +${view.name}`));
    },
  );

  it("does not give an admin's names to an instance that is started for another team", async () => {
    const admin = withNames('staff', { admin: true, name: 'Root', team_name: 'Staff' });
    expect(await admin.start('own', { team: 't2', player: 'u1' })).toMatchObject({ teamName: null, playerName: null });
  });

  it('refuses an unknown flag, an empty flag and a missing token, without repeating the flag', async () => {
    const results = await Promise.all([
      run('revoke flag{typo}'),
      run('lookup -', '\n'),
      kimo('flags lookup flag{typo}', { KIMO_URL: world.stack.gatewayUrl() }),
    ]);
    expect(results.map(({ code, stderr }) => [code, stderr])).toEqual([
      [1, expect.stringContaining('no such flag')],
      [2, expect.stringContaining('empty')],
      [2, expect.stringContaining('KIMO_ADMIN_TOKEN')],
    ]);
    expect(JSON.stringify(results)).not.toContain('typo');
  });

  it('revokes a flag for everybody and for good, and says what still hands it out', async () => {
    const [ended, live, own] = await Promise.all([
      start('leaked', { team: 'tan' }),
      start('leaked', { team: 'sky' }),
      start('own', { team: 'sky' }),
    ]);
    await stop(ended.name);
    const [revoked, again] = [await run('revoke -', live.flag), await run('revoke - --json', live.flag)];
    expect(revoked).toMatchObject({ code: 0, stdout: expect.stringContaining(`revoked at ${again.json.revokedAt}`) });
    expect(revoked.stderr).toMatch(new RegExp(`New instances of leaked[^]*${live.name}`));
    expect(again.json).toMatchObject({ total: 2, staticFlagOf: ['leaked'], liveInstances: [live.name] });
    for (const team of ['tan', 'sky', 'anyone']) expect(await verify('leaked', team, live.flag)).toEqual(incorrect);

    expect(await verify('own', 'sky', own.flag)).toEqual(correct);
    await world.admin.post('/admin/flags/revoke', { flag: own.flag });
    await stop(own.name);
    for (const team of ['sky', 'red']) expect(await verify('own', team, own.flag)).toEqual(incorrect);
    for (const replica of world.stack.replicas()) expect(replica.log()).not.toMatch(/flag\{/i);
  });
});

describe('the verifier', () => {
  it('knows a flag after its instance has expired and everything has restarted, and never guesses', async () => {
    const live = await start('own', { team: 'teal' });
    const expired = await start('brief', { team: 'teal' });
    // The ttl is cut only now, because the flag can be read only while the instance exists.
    await world.admin.patch(`/instances/${expired.name}/extend`, { ttl: '1s' });
    await gone(expired.name);
    await world.admin.post('/admin/flags/revoke', { flag: 'flag{leaked 1}' });

    await world.stack.nats.kill();
    await eventually(async () => expect(await verify('brief', 'teal', expired.flag)).toMatchObject({ status: 503 }));
    expect(await verify('own', 'teal', live.flag, { stop: true })).toEqual({ ...correct, stopped: false });
    expect(await verify('leaked', 'sky', 'flag{leaked 1}')).toEqual(incorrect);

    const adapter = world.stack.replica('backend-adapter');
    await adapter.kill();
    await world.stack.nats.start();
    await adapter.start();
    expect(await verify('leaked', 'sky', 'flag{leaked 1}')).toEqual(incorrect);
    expect(await verify('brief', 'teal', expired.flag)).toEqual(correct);
    expect(await verify('brief', 'red', expired.flag)).toMatchObject({ result: 'shared', issuedTo: { team: 'teal' } });
  });
});
