import type { Locator, Page } from 'playwright-core';
import type { TemplateView } from '@kimo/contracts';
import { eventually, until, useKimo } from '@kimo/testing';
import { button, MARKUP, PHONE, usabilityFaults, useBrowser, waitForText } from './browser';

const kimo = useKimo({ env: { KIMO_MAX_INSTANCES_PER_TEAM: '2' } });
const browser = useBrowser();

const CATEGORIES = ['web', 'pwn', 'crypto', 'misc'];
const DESCRIPTION = [
  'Read [the source](https://files.example/shop.zip) or https://ctf.example/rules.',
  '```\nif admin:\n    print(flag)\n```',
  'With no fence:\nwhile *true*:\n    retry()  \n    wait()',
  `[click](javascript:alert(1)) ![map](https://files.example/map.png) ${MARKUP}`,
  '<script>alert(1)</script>',
].join('\n\n');

const card = (page: Page, name: string): Locator => page.getByRole('article', { name, exact: true });

beforeAll(async () => {
  const many = Array.from({ length: 37 }, (_, index) =>
    kimo.template(`task-${index}`, {
      category: CATEGORIES[index % 4],
      points: 100,
      description: 'A story. '.repeat(60),
    }),
  );
  await Promise.all([
    ...many,
    kimo.template('own', { instanceMode: 'perPlayer', displayName: 'Own box' }),
    kimo.template('shop', { displayName: 'Shop', description: DESCRIPTION }),
    kimo.template('timed', { displayName: 'Timed' }),
  ]);
});

it('fits 40 challenges on a few screens of a phone, with running instances first and a filter for categories', async () => {
  const page = await browser.open(kimo.as({ team: '17', teamName: 'Pandas', player: '4', playerName: 'ann' }), PHONE);
  await card(page, 'Shop').waitFor();
  expect(await page.getByRole('banner').innerText()).toMatch(/Pandas · ann/);
  expect(await page.evaluate('document.documentElement.scrollHeight')).toBeLessThan(4_000);
  expect(await usabilityFaults(page)).toEqual([]);

  await button(card(page, 'Timed'), 'Start').click();
  await waitForText(page.getByRole('article').first(), 'Running');
  await eventually(async () => {
    const { y = -1 } = (await card(page, 'Timed').boundingBox()) ?? {};
    expect(y >= 0 && y < 740).toBe(true);
  });
  await button(page, 'pwn').click();
  await eventually(async () => expect(await page.getByRole('article').count()).toBe(9));
  await page.getByRole('searchbox').fill('task-3');
  await until(() => page.url().includes('search=task-3'));
  await page.reload();
  await card(page, 'task-33').waitFor();
  expect(await page.getByRole('article').count()).toBe(1);
});

it('renders Markdown with links and indentation, and runs nothing in it', async () => {
  const shop = card(await browser.open(kimo.as({ team: 'readers' })), 'Shop');
  await button(shop, 'Shop').click();
  const links = await Promise.all((await shop.getByRole('link').all()).map((link) => link.getAttribute('href')));
  expect(links).toEqual([
    'https://files.example/shop.zip',
    'https://ctf.example/rules',
    'https://files.example/map.png',
  ]);
  expect(await shop.locator('pre').innerText()).toContain('\n    print(flag)');
  expect(await shop.innerText()).toContain('With no fence:\nwhile true:\n    retry()\n    wait()');
  expect(await shop.innerText()).toContain(`${MARKUP}\n`);
  expect(await shop.locator('img, script, b').count()).toBe(0);
});

it('names the teammates whose own instances fill the quota, and drops the refusal once there is room', async () => {
  const [bo, cy] = [kimo.as({ team: 'full', player: 'bo' }), kimo.as({ team: 'full', player: 'cy' })];
  const [{ name }] = await Promise.all([bo.start('own'), cy.start('own')]);
  const page = await browser.open(kimo.as({ team: 'full', player: 'ann' }));
  await waitForText(page, '2 of 2 instances in use, 2 by teammates');
  await button(card(page, 'Shop'), 'Start').click();
  await waitForText(page.getByRole('alert'), /Ask a teammate to stop theirs: .*Own box \(bo\)/);
  await bo.delete(`/instances/${name}`);
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await waitForText(page, '1 of 2 instances in use, 1 by teammates');
});

it('tells of an instance that ended while the page was closed, once', async () => {
  const player = kimo.as({ team: 'sleepers' });
  const { name } = await player.start('shop');
  const page = await browser.open(player);
  await waitForText(card(page, 'Shop'), 'Running');
  const url = page.url();
  await page.goto('about:blank');
  await kimo.admin.patch(`/instances/${name}/extend`, { ttl: '1s' });
  await until(() => kimo.webhook.kindsOf(name).includes('expired'));
  await page.goto(url);
  await waitForText(page, /Shop ended while you were away/);
  await page.reload();
  await waitForText(page, '0 of 2 instances in use');
  await card(page, 'Shop').waitFor();
  expect(await page.getByText('ended while you were away').count()).toBe(0);
});

it("counts down to the round's end, offers no extension past it, and says that the round has closed", async () => {
  const endIn = (ms: number): string => new Date(Date.now() + ms).toISOString();
  await kimo.sets.create({
    metadata: { name: 'heats' },
    spec: { challenges: ['timed'], schedule: { endAt: endIn(600_000) } },
  });
  const player = kimo.as({ team: 'finalists' });
  await player.start('timed');
  const page = await browser.open(player);
  await waitForText(card(page, 'Timed'), /^[5-9]:\d\d$/);
  expect(await button(page, 'Extend').count()).toBe(0);

  await kimo.admin.put('/admin/sets/heats/end', { endAt: endIn(59_000) });
  await waitForText(page.getByRole('alert'), /Timed expires in under a minute. It cannot be extended/);
  await kimo.admin.put('/admin/sets/heats/end', { endAt: endIn(0) });
  await waitForText(page, /Round heats closed at/);
  await card(page, 'Timed').waitFor({ state: 'detached' });
});

it('says that an instance has ended when its challenge is removed, and its card with it', async () => {
  await kimo.template('doomed', { displayName: 'Doomed' });
  const player = kimo.as({ team: 'bereft' });
  await player.start('doomed');
  const page = await browser.open(player);
  await waitForText(card(page, 'Doomed'), 'Running');
  await kimo.kubectl(['delete', 'challengetemplate/doomed']);
  await waitForText(page, /Doomed is no longer open, so its instance has ended/);
  await button(page, 'Dismiss').click();
  await page.getByText('no longer open').waitFor({ state: 'detached' });
});

it('drops the refusal for a pause once the challenge is resumed', async () => {
  const player = kimo.as({ team: 'early' });
  const page = await browser.open(player);
  const task = card(page, 'task-0');
  await task.waitFor();
  // The page keeps the list in which the challenge is not paused, until the player has pressed Start.
  const unpaused = (await player.get('/templates')).body;
  let hasPressedStart = false;
  page.on('request', (request) => (hasPressedStart ||= request.method() === 'POST'));
  await page.route('**/templates', (route) => (hasPressedStart ? route.continue() : route.fulfill({ json: unpaused })));
  await kimo.admin.put('/admin/templates/task-0/paused', { paused: true });
  await until(async () => (await player.get<TemplateView>('/templates/task-0')).body.paused);
  await button(task, 'Start').click();
  await button(task, 'Paused').waitFor();
  await kimo.admin.put('/admin/templates/task-0/paused', { paused: false });
  await button(task, 'Start').waitFor();
  expect(await task.getByRole('alert').count()).toBe(0);
});

it('signs out every tab, also one that shows another page at the time', async () => {
  const page = await browser.open(kimo.as({ team: 'leavers' }));
  await card(page, 'Shop').waitFor();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await card(other, 'Shop').waitFor();
  const away = await page.context().newPage();
  await away.goto(page.url());
  await card(away, 'Shop').waitFor();
  await away.goto('about:blank');

  await button(page, 'Sign out').click();
  await waitForText(other, 'Sign in to KIMO');
  await away.goBack();
  await waitForText(away, 'Sign in to KIMO');
  await other.reload();
  await waitForText(other, 'Sign in to KIMO');
});
