import type { Locator, Page } from 'playwright-core';
import { eventually, until, useKimo } from '@kimo/testing';
import { button, MARKUP, PHONE, usabilityFaults, useBrowser, waitForText } from './browser';

const kimo = useKimo({ env: { KIMO_MAX_INSTANCES_PER_TEAM: '2' } });
const browser = useBrowser();

const CATEGORIES = ['web', 'pwn', 'crypto', 'misc'];
const DESCRIPTION = [
  'Read [the source](https://files.example/shop.zip) or https://ctf.example/rules.',
  '```\nif admin:\n    print(flag)\n```',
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

it('signs out every tab', async () => {
  const page = await browser.open(kimo.as({ team: 'leavers' }));
  await card(page, 'Shop').waitFor();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await card(other, 'Shop').waitFor();
  await button(page, 'Sign out').click();
  await waitForText(other, 'Sign in to KIMO');
  await other.reload();
  await waitForText(other, 'Sign in to KIMO');
});
