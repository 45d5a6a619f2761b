import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { InstanceView } from '@kimo/contracts';
import { INSTANCE_FLAG_KEY, instanceSecretName } from '@kimo/domain';
import { secretValue } from '@kimo/kube';
import { eventually, until, useKimo } from '@kimo/testing';
import { button, PHONE, waitForText } from '../console/browser';
import { type CtfdPlayer, uniqueName, useRealCtfd } from './real-ctfd';

interface PanelReply {
  readonly instance?: { readonly phase: string; readonly expiresAt: string } | null;
  readonly refusal?: { readonly code: string; readonly message: string };
}

describe.each(['teams', 'users'] as const)('in the mode %s', (mode) => {
  const ctfd = useRealCtfd(mode);
  const world = useKimo({ env: { KIMO_MAX_INSTANCES_PER_TEAM: '2', KIMO_EXPOSURE: 'nodeport' } });
  const [shop, scarce, third, secret] = [
    uniqueName('shop'),
    uniqueName('scarce'),
    uniqueName('third'),
    uniqueName('secret'),
  ];
  const ids = new Map<string, number>();
  const pages: Page[] = [];

  const challengePath = (template: string): string => `/challenges/${ids.get(template)}`;
  const panelOf = (page: Page): Locator => page.locator('kimo-instance');
  const act = (page: Page, template: string, action = 'start'): Promise<PanelReply> =>
    ctfd.post(page, `/plugins/kimo${challengePath(template)}/${action}`);
  const liveInstancesOf = async ({ account }: CtfdPlayer): Promise<InstanceView[]> =>
    (await world.admin.get<{ items: InstanceView[] }>(`/instances?team=${account.id}`)).body.items.filter(
      ({ phase }) => phase !== 'Terminating',
    );

  async function logIn({ name }: CtfdPlayer, options?: BrowserContextOptions): Promise<Page> {
    const page = await ctfd.logIn(name, undefined, options);
    pages.push(page);
    return page;
  }

  async function openChallenge(page: Page, template: string): Promise<Locator> {
    await page.goto('about:blank');
    await page.goto(`${ctfd.url}/challenges`);
    await page.locator(`button.challenge-button[value="${ids.get(template)}"]`).click();
    return panelOf(page);
  }

  async function start(page: Page, template: string): Promise<Locator> {
    const panel = await openChallenge(page, template);
    await button(panel, 'Start').click();
    await waitForText(panel, 'Running');
    return panel;
  }

  async function flagOf(player: CtfdPlayer): Promise<string> {
    const { name } = await until(async () => (await liveInstancesOf(player)).find(({ template }) => template === shop));
    const instance = await until(() => world.instances.get(name));
    return secretValue(await world.secrets.get(instanceSecretName(instance)), INSTANCE_FLAG_KEY) ?? '';
  }

  async function submit(page: Page, flag: string, answer: RegExp): Promise<void> {
    await page.locator('#challenge-input').fill(flag);
    await page.locator('#challenge-submit').click();
    await waitForText(page.locator('#challenge-window'), answer);
  }

  beforeAll(async () => {
    await world.secret('flag', 'flag{shop}');
    const flagged = {
      flagSecretRef: { name: 'flag' },
      flagMode: 'perInstance',
      container: { flag: { env: 'FLAG' } },
    } as const;
    await Promise.all([
      world.template(shop, {
        ...flagged,
        points: 500,
        category: 'web',
        description: 'Buy the *flag*.',
        pow: { enabled: true },
      }),
      world.template(scarce, { maxInstances: 1 }),
      world.template(third),
    ]);
  });
  afterEach(() => Promise.all(pages.splice(0).map((page) => page.context().close())));

  it('is set up with a URL and a secret, and creates every challenge in one click', async () => {
    const page = ctfd.adminPage;
    const save = async (secretText: string, url = world.stack.gatewayUrl()): Promise<void> => {
      await page.getByLabel('Gateway URL').fill(` ${url}/api/v1/ `);
      await page.getByLabel('Secret', { exact: true }).fill(secretText);
      await page.getByLabel('Console URL').fill(world.stack.gatewayUrl().replace('127.0.0.1', 'kimo.localhost'));
      await button(page, 'Save').click();
    };
    await page.goto(`${ctfd.url}/admin/kimo`);
    await save(world.stack.secrets.jwtSecret, world.stack.adapterUrl());
    await waitForText(page, /is not the address of KIMO's gateway/);
    await save('not-the-secret-of-this-kimo');
    await waitForText(page, /KIMO refuses the plugin's token/);
    await save(world.stack.secrets.jwtSecret);
    await page.getByLabel('Minimum points').fill('100');
    await page.getByLabel('Solves until the minimum').fill('2');
    await page.getByLabel('Make new challenges visible').check();
    await button(page, 'Create or update all challenges').click();
    await waitForText(page, 'Challenges created: 3. Updated: 0.');
    await button(page, 'Create or update all challenges').click();
    await waitForText(page, 'Challenges created: 0. Updated: 3.');

    const listed = await ctfd.api<{ id: number; name: string }[]>('GET', '/challenges?view=admin');
    for (const { id, name } of listed) ids.set(name, id);
    expect(await ctfd.api('GET', challengePath(shop))).toMatchObject({ value: 500, category: 'web', template: shop });
    expect(await page.content()).not.toContain(world.stack.secrets.jwtSecret);
  });

  it('lets an admin pick a template from a list, and test the hidden challenge before the event', async () => {
    await world.template(secret);
    await ctfd.configure({ start: Math.floor(Date.now() / 1_000) + 3_600 });
    const page = ctfd.adminPage;
    await page.goto(`${ctfd.url}/admin/challenges/new`);
    await page.locator('label:has(input[name=type][value=kimo])').click();
    const form = page.locator('#create-chal-entry-div');
    await form.getByLabel('Template').selectOption(secret);
    const fields = { name: secret, category: 'misc', initial: '100', decay: '1', minimum: '100' };
    for (const [name, value] of Object.entries(fields)) await form.locator(`[name=${name}]`).fill(value);
    await button(form, 'Create').click();
    const created = await until(async () =>
      (await ctfd.api<{ id: number; name: string }[]>('GET', '/challenges?view=admin')).find(
        ({ name }) => name === secret,
      ),
    );
    ids.set(secret, created.id);
    await ctfd.api('PATCH', challengePath(secret), { state: 'hidden' });
    await expect(ctfd.api('POST', '/challenges', { ...fields, type: 'kimo', template: secret })).rejects.toThrow(
      'uses this template',
    );

    await page.goto(`${ctfd.url}/admin${challengePath(secret)}`);
    await page.locator('.preview-challenge').click();
    const preview = page.frameLocator('#challenge-modal iframe').locator('kimo-instance');
    await button(preview, 'Start').click();
    await waitForText(preview, 'Running');
    const { body } = await world.admin.get<{ items: InstanceView[] }>(`/instances?challenge=${secret}`);
    expect(body.items).toMatchObject([{ preview: true }]);
  });

  it("opens KIMO's console with no token to paste", async () => {
    const page = ctfd.adminPage;
    await page.goto(`${ctfd.url}/admin/kimo`);
    const [opened] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByText("Open KIMO's console").click(),
    ]);
    await waitForText(opened, 'Organiser');
    expect(opened.url()).not.toContain('token');
    await opened.close();
  });

  it('starts, copies, extends, resets and stops on a phone, and teammates see the same', async () => {
    const ann = await ctfd.addPlayer('ann');
    const page = await logIn(ann, { ...PHONE, permissions: ['clipboard-read', 'clipboard-write'] });
    const panel = await start(page, shop);
    const [instance] = (await liveInstancesOf(ann)) as [InstanceView];
    const address = instance.endpoints[0]?.connect ?? '';
    expect(instance).toMatchObject({ teamName: ann.account.name, playerName: ann.name });
    await waitForText(panel, /^(29|30):\d\d left$/);
    await button(panel, 'Copy the http address').click();
    await waitForText(panel, 'Copied');
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(address);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);

    const teammate = mode === 'teams' ? await ctfd.addPlayer('bo', ann) : ann;
    const teammatesPanel = await openChallenge(await logIn(teammate), shop);
    await waitForText(teammatesPanel, address);

    for (const [label, event] of [
      ['Extend', 'extended'],
      ['Reset', 'reset'],
      ['Stop', 'deleted'],
    ] as const) {
      await button(panel, label).and(page.locator(':not(.disabled)')).click();
      if (label !== 'Extend') await button(panel, 'Yes').click();
      await until(() => world.webhook.kindsOf(instance.name).includes(event));
    }
    await button(teammatesPanel, 'Start').waitFor();
  });

  it('shows a place in the queue, and the reason for a refusal with a way out', async () => {
    const [first, second] = [await logIn(await ctfd.addPlayer('first')), await logIn(await ctfd.addPlayer('second'))];
    await act(first, scarce);
    const queued = await openChallenge(second, scarce);
    await button(queued, 'Start').click();
    await waitForText(queued, 'Number 1 in the queue');

    await act(first, third);
    const panel = await openChallenge(first, shop);
    await button(panel, 'Start').click();
    await waitForText(panel, /as many instances as it may/);
    await button(panel, `Stop ${scarce}`).click();
    await button(panel, 'Yes').click();
    await waitForText(queued, 'Running');
    await button(panel, 'Start').click();
    await waitForText(panel, 'Running');
  });

  it("holds a start to the event's times, its pause, hidden challenges and prerequisites", async () => {
    const player = await ctfd.addPlayer('eager');
    const page = await logIn(player);
    const now = Math.floor(Date.now() / 1_000);
    const refusalWith = async (config: object, template = third): Promise<string | undefined> => {
      await ctfd.resetEvent();
      await ctfd.configure(config);
      return (await act(page, template)).refusal?.message;
    };
    expect(await refusalWith({ start: now + 600 })).toMatch(/not started/);
    expect(await refusalWith({ end: now - 1 })).toMatch(/has ended/);
    expect(await refusalWith({ paused: true })).toMatch(/paused/);
    expect(await refusalWith({ paused: false }, secret)).toMatch(/no such challenge/);
    await ctfd.api('PATCH', challengePath(third), { requirements: { prerequisites: [ids.get(shop)] } });
    expect(await refusalWith({ paused: false })).toMatch(/no such challenge/);
    await ctfd.api('PATCH', challengePath(third), { requirements: { prerequisites: [] } });
    expect(await liveInstancesOf(player)).toEqual([]);

    expect(await refusalWith({ end: now + 300 })).toBeUndefined();
    const { expiresAt } = await until(async () =>
      (await liveInstancesOf(player)).find(({ phase }) => phase === 'Running'),
    );
    expect(Date.parse(expiresAt ?? '')).toBe((now + 300) * 1_000);
  });

  it("refuses and reports another team's flag, accepts the own one after a stop, and scores dynamically", async () => {
    const [owner, thief] = [await ctfd.addPlayer('owner'), await ctfd.addPlayer('thief')];
    const [ownersPage, thiefsPage] = [await logIn(owner), await logIn(thief)];
    await Promise.all([start(ownersPage, shop), start(thiefsPage, shop)]);
    const flag = await flagOf(owner);
    await submit(thiefsPage, flag, /not given to your team/);
    await ctfd.adminPage.goto(`${ctfd.url}/admin/kimo`);
    const report = ctfd.adminPage.getByRole('table', { name: 'Shared flags' });
    expect(await report.locator('bdi').allInnerTexts()).toEqual([thief.account.name, owner.account.name]);
    expect(await report.locator('time').count()).toBe(2);

    await act(ownersPage, shop, 'stop');
    await eventually(async () =>
      expect((await world.instances.list()).map(({ spec }) => spec.team)).not.toContain(`${owner.account.id}`),
    );
    await submit(ownersPage, ` ${flag} `, /^Correct$/);
    await submit(thiefsPage, await flagOf(thief), /^Correct$/);
    expect(await liveInstancesOf(thief)).toEqual([]);
    expect(await ctfd.api('GET', challengePath(shop))).toMatchObject({ value: 400 });
  });

  it('spends no attempt while KIMO cannot be reached', async () => {
    await ctfd.api('PATCH', challengePath(shop), { max_attempts: 1 });
    const player = await ctfd.addPlayer('unlucky');
    const page = await logIn(player);
    await start(page, shop);
    const flag = await flagOf(player);
    const gateway = world.stack.replica('gateway');
    await gateway.stop();
    await submit(page, flag, /cost no attempt/).finally(() => gateway.start());
    expect(await ctfd.api('GET', `/submissions?user_id=${player.id}`)).toEqual([]);
    await eventually(async () => expect((await world.admin.get('/health')).body).toMatchObject({ status: 'ok' }));
    await submit(page, flag, /^Correct$/);
  });

  it("stops a banned account's instances", async () => {
    const player = await ctfd.addPlayer('cheat');
    await start(await logIn(player), third);
    await ctfd.api('PATCH', player.account.path, { banned: true });
    expect(await liveInstancesOf(player)).toEqual([]);
  });
});
