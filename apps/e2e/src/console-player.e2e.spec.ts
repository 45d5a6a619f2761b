import type { Locator, Page } from 'playwright-core';
import type { InstanceView } from '@kimo/contracts';
import { ApiClient, eventually, until, useKimo } from '@kimo/testing';
import { button, confirm, MARKUP, PHONE, waitForText, usabilityFaults, useBrowser } from './console/browser';

const kimo = useKimo({ env: { KIMO_MAX_INSTANCES_PER_TEAM: '2' } });
const browser = useBrowser();

const card = (page: Page, name: string): Locator => page.getByRole('article', { name, exact: true });
const hasFocus = async (element: Locator): Promise<boolean> =>
  (await element.and(element.page().locator(':focus')).count()) === 1;

async function instancesOf(caller: ApiClient): Promise<InstanceView[]> {
  return (await caller.get<{ items: InstanceView[] }>('/instances')).body.items;
}

async function secondsLeft(within: Locator): Promise<number> {
  return (await within.getByRole('timer').innerText()).split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

async function tabTo(element: Locator): Promise<void> {
  await element.waitFor();
  for (let presses = 0; presses < 40 && !(await hasFocus(element)); presses++)
    await element.page().keyboard.press('Tab');
  expect(await hasFocus(element)).toBe(true);
}

beforeAll(() =>
  Promise.all([
    kimo.template('web', { category: 'web' }),
    kimo.template('worked', { category: 'web', pow: { enabled: true, difficulty: 16 } }),
    kimo.template('endless', { category: 'crypto', pow: { enabled: true, difficulty: 32, ttl: '5s' } }),
    kimo.template('scarce', { category: 'pwn', maxInstances: 1 }),
    kimo.template('brief', { ttl: '10m', maxLifetime: '10m' }),
    kimo.template('broken', { startTimeout: '3s', container: { command: ['false'] } }),
    kimo.template('markup', { displayName: MARKUP, description: `${MARKUP}${'x'.repeat(200)}`, category: '<i>c</i>' }),
  ]),
);

it('signs in with a pasted token, stays signed in, and signs out', async () => {
  const page = await browser.open(new ApiClient(kimo.stack.gatewayUrl()));
  const signIn = async (token: string): Promise<void> => {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  };
  await signIn('cut…off');
  await waitForText(page, /Copy it again/);
  await signIn('not-a-token');
  await waitForText(page, /Ask the organisers/);
  expect(await usabilityFaults(page)).toEqual([]);
  await signIn(` ${await kimo.as({ team: 'pasters' }).token} `);
  await waitForText(page, 'pasters');
  await page.reload();
  await card(page, 'web').waitFor();
  await button(page, 'Sign out').click();
  await page.reload();
  await waitForText(page, 'Sign in to KIMO');
});

it('starts in one click with proof of work, and copies a working address, all over plain http', async () => {
  const page = await browser.open(kimo.as({ team: 'clickers' }));
  const worked = card(page, 'worked');
  await button(worked, 'Start').click();
  expect(page.url()).not.toContain('token');
  expect(await page.evaluate('[typeof crypto.subtle, typeof navigator.clipboard]')).toEqual(['undefined', 'undefined']);
  await waitForText(worked, 'Starting');
  await waitForText(worked, 'Running');

  await button(worked, 'Copy the http address').click();
  await waitForText(worked, 'Copied');
  await page.getByRole('searchbox').press('Control+V');
  const address = await page.getByRole('searchbox').inputValue();
  await eventually(async () => expect(await (await fetch(address)).text()).toContain('KIMO demo challenge'));
  await waitForText(page, /No challenge matches/);
});

it('shows the progress of long work, renews its challenge, and cancels it', async () => {
  const player = kimo.as({ team: 'miners' });
  const page = await browser.open(player);
  const endless = card(page, 'endless');
  let challenges = 0;
  page.on('request', (request) => request.url().includes('/pow/challenge') && challenges++);
  await button(endless, 'Start').click();
  await until(async () => Number(await endless.getByRole('progressbar').getAttribute('value')) > 0);
  await page.getByRole('searchbox').fill('another');
  await endless.waitFor({ state: 'hidden' });
  await until(() => challenges >= 2);
  await page.getByRole('searchbox').clear();
  await button(endless, 'Cancel').click();
  await button(endless, 'Start').waitFor();
  await until(() => page.workers().length === 0);
  expect(await instancesOf(player)).toEqual([]);
});

it('shows a place in the queue, and what a teammate does', async () => {
  const [first, second] = [kimo.as({ team: 'first' }), kimo.as({ team: 'second' })];
  const holder = await first.start('scarce');
  const { body: ahead } = await second.post<InstanceView>('/instances', { template: 'scarce' });
  const scarce = card(await browser.open(kimo.as({ team: 'third', player: 'ann' })), 'scarce');
  await button(scarce, 'Start').waitFor();

  const teammate = kimo.as({ team: 'third', player: 'bo' });
  const { body: own } = await teammate.post<InstanceView>('/instances', { template: 'scarce' });
  await waitForText(scarce, 'Number 2 in the queue');
  expect(await scarce.innerText()).not.toContain('AtCapacity');
  await second.delete(`/instances/${ahead.name}`);
  await waitForText(scarce, 'Number 1 in the queue');
  await first.delete(`/instances/${holder.name}`);
  await waitForText(scarce, 'Running');
  await teammate.delete(`/instances/${own.name}`);
  await waitForText(scarce, 'Stopped');
  await button(scarce, 'Start').waitFor();
});

it('counts down by the server’s clock, warns in the last minute, and tells of the expiry', async () => {
  const player = kimo.as({ team: 'late' });
  const { name } = await player.start('web');
  const page = await browser.open(player, { clockSkewMs: 3 * 3_600_000 });
  const web = card(page, 'web');
  const leave = (ttl: string): Promise<unknown> => kimo.admin.patch(`/instances/${name}/extend`, { ttl });
  expect(await secondsLeft(web)).toBeGreaterThan(25 * 60);
  expect(await secondsLeft(web)).toBeLessThanOrEqual(30 * 60 + 1);
  const warning = page.getByRole('alert').filter({ hasText: 'web expires in under a minute' });
  expect(await warning.count()).toBe(0);

  await leave('63s');
  await warning.waitFor();
  expect(await secondsLeft(web)).toBeLessThanOrEqual(61);
  await eventually(async () => expect(await page.title()).toMatch(/^⚠ [01]:\d\d web$/));
  await button(warning, 'Extend').click();
  await warning.waitFor({ state: 'detached' });
  expect(await secondsLeft(web)).toBeGreaterThan(25 * 60);
  await eventually(async () => expect(await page.title()).toBe('KIMO'));

  await leave('1s');
  await waitForText(web, /Its time is up/);
  await button(web, 'Start').waitFor();
});

it('says what to do about each refusal, and about a failure', async () => {
  const player = kimo.as({ team: 'greedy' });
  await Promise.all([player.start('web'), player.start('brief')]);
  const page = await browser.open(player);
  const [brief, broken, markup] = [card(page, 'brief'), card(page, 'broken'), card(page, MARKUP)];
  await waitForText(page, '2 of 2 instances in use');

  await button(card(page, 'web'), 'Extend').waitFor();
  expect(await button(brief, 'Extend').count()).toBe(0);

  await button(broken, 'Start').click();
  await button(broken.getByRole('alert'), 'Stop brief').click();
  await confirm(page, 'Stop');
  await waitForText(page, '1 of 2 instances in use');
  await button(broken, 'Start').click();
  await waitForText(broken, 'Failed');
  await waitForText(broken, /Start it again/);

  await kimo.kubectl(['patch', 'challengetemplate/markup', '--type=merge', '--patch={"spec":{"paused":true}}']);
  await page.reload();
  await waitForText(markup, /paused new starts/);
});

it('says that a running instance has crashed, or is outdated', async () => {
  const serve = ['sh', '-c', 'httpd -p 8080; until [ -e /tmp/crash ]; do sleep 0.2; done; rm /tmp/crash; exit 1'];
  await kimo.template('fragile', { container: { command: serve } });
  const player = kimo.as({ team: 'crashers' });
  const { name } = await player.start('fragile');
  const fragile = card(await browser.open(player), 'fragile');
  // The crash can end this command too.
  await kimo.exec(await kimo.podOf(name), 'touch /tmp/crash').catch(() => undefined);
  await waitForText(fragile, 'Restarted');
  await waitForText(fragile, /It was restarted because/);

  const hotfix = JSON.stringify({ spec: { container: { env: [{ name: 'FIXED', value: 'yes' }] } } });
  await kimo.kubectl(['patch', 'challengetemplate/fragile', '--type=merge', `--patch=${hotfix}`]);
  await waitForText(fragile, 'Outdated');
  await waitForText(fragile, /Reset to get the new version/);
});

it('gives advice when a start is slow, but not when the cluster refuses it', async () => {
  await kimo.template('sluggish', { container: { command: ['sleep', '600'] } });
  await kimo.template('refused', { runtimeClassName: 'no-such-sandbox' });
  const page = await browser.open(kimo.as({ team: 'waiters' }));
  await button(card(page, 'refused'), 'Start').click();
  await waitForText(card(page, 'refused'), /Tell the organisers/);
  await button(card(page, 'sluggish'), 'Start').click();
  await waitForText(card(page, 'sluggish'), 'Starting');
  await page.evaluate('{ const { now } = Date; Date.now = () => now() + 20_000 }');
  await waitForText(card(page, 'sluggish'), /slower than usual/);
  expect(await card(page, 'refused').innerText()).not.toContain('slower than usual');
});

it('can be used with the keyboard alone', async () => {
  const player = kimo.as({ team: 'typists' });
  const page = await browser.open(player);
  const web = card(page, 'web');
  const press = async (target: Locator): Promise<void> => {
    await tabTo(target);
    await page.keyboard.press('Enter');
  };
  await press(button(web, 'Start'));
  await waitForText(web, 'Running');
  // The Start button is gone and the card has moved, but the focus must stay with the card.
  expect(await hasFocus(web)).toBe(true);
  await page.keyboard.press('Tab');
  expect(await web.locator(':focus').count()).toBe(1);

  await press(button(web, 'Stop'));
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Escape');
  await until(() => hasFocus(button(web, 'Stop')));

  await press(button(web, 'Reset'));
  await press(button(page.getByRole('dialog'), 'Reset'));
  const [{ name } = { name: '' }] = await instancesOf(player);
  await until(() => kimo.webhook.kindsOf(name).includes('reset'));
  await press(button(web, 'Stop'));
  await press(button(page.getByRole('dialog'), 'Stop'));
  await until(() => kimo.webhook.kindsOf(name).includes('deleted'));
  await button(web, 'Start').waitFor();
  expect(await hasFocus(web)).toBe(true);
});

it('shows a round’s challenges when it opens', async () => {
  await kimo.template('finale');
  const schedule = { startAt: new Date(Date.now() + 3_600_000).toISOString() };
  const set = await kimo.sets.create({ metadata: { name: 'final' }, spec: { challenges: ['finale'], schedule } });
  const player = kimo.as({ team: 'patient' });
  await until(async () => (await player.get('/templates/finale')).status === 404);
  const page = await browser.open(player);
  await waitForText(page, /Round final opens in/);
  await card(page, 'web').waitFor();
  expect(await card(page, 'finale').count()).toBe(0);

  const soon = JSON.stringify({ spec: { schedule: { startAt: new Date(Date.now() + 3_000).toISOString() } } });
  await kimo.kubectl(['patch', `challengeset/${set.metadata.name}`, '--type=merge', `--patch=${soon}`]);
  await page.reload();
  await card(page, 'finale').waitFor();
});

it.each([
  ['light on a desktop', { colorScheme: 'light' }],
  ['dark on a phone', { colorScheme: 'dark', ...PHONE }],
] as const)('keeps markup as text, and is usable %s', async (_name, visit) => {
  const player = kimo.as({ team: MARKUP });
  await player.start('web');
  const page = await browser.open(player, visit);
  await waitForText(card(page, 'web'), 'Running');
  await waitForText(page.getByRole('banner'), MARKUP);
  await button(card(page, MARKUP), MARKUP).click();
  await waitForText(card(page, MARKUP), `${MARKUP}${'x'.repeat(200)}`);
  expect(await page.locator('b, i, img[src=x]').count()).toBe(0);
  expect(await usabilityFaults(page)).toEqual([]);

  const background = (): Promise<string> => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const before = await background();
  await button(page, 'Switch between light and dark').click();
  await page.reload();
  await card(page, 'web').waitFor();
  expect(await background()).not.toBe(before);
});

it('runs no script that is not its own', async () => {
  const page = await browser.open(kimo.as({ team: 'guarded' }));
  await page.evaluate(`document.body.append(Object.assign(document.createElement('script'), { text: 'ran = true' }))`);
  await until(() => browser.faults.length > 0);
  expect(browser.faults.splice(0)).toEqual([expect.stringContaining('script-src')]);
  expect(await page.evaluate('typeof ran')).toBe('undefined');
});

it('says that the connection is lost, and catches up when it is back', async () => {
  const player = kimo.as({ team: 'remote' });
  const { name } = await player.start('web');
  const page = await browser.open(player);
  const web = card(page, 'web');
  await waitForText(web, 'Running');

  await kimo.stack.replica('gateway').kill();
  await waitForText(page, /The connection is lost/);
  await button(web, 'Extend').click();
  await waitForText(web, /Check your connection/);
  await kimo.kubectl(['delete', `challengeinstance/${name}`]);
  await waitForText(web, 'Running');

  await kimo.stack.replica('gateway').start();
  await button(web, 'Start').waitFor();
  await waitForText(page, 'Live');
  await eventually(async () => expect(await page.getByRole('alert').allInnerTexts()).toEqual([]));
});
