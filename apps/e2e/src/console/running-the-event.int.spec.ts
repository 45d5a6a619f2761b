import { join } from 'node:path';
import { packageRoot } from '@kimo/cluster';
import type { Locator, Page } from 'playwright-core';
import type { InstanceView, TeamView } from '@kimo/contracts';
import { EventPublisher, eventually, until, useKimo } from '@kimo/testing';
import { button, PHONE, usabilityFaults, useBrowser, waitForText } from './browser';

const kimo = useKimo();
const browser = useBrowser();

const HOUR_MS = 3_600_000;
const inHours = (hours: number): string => new Date(Date.now() + hours * HOUR_MS).toISOString();
const row = (page: Page, text: string): Locator => page.getByRole('row').filter({ hasText: text });
const round = (page: Page, name: string): Locator => page.getByRole('listitem').filter({ hasText: name });
let red: InstanceView;

async function open(route: string, options = {}): Promise<Page> {
  const page = await browser.open(kimo.admin, { timezoneId: 'Asia/Kolkata', ...options });
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  await page.evaluate(`location.hash = '#/${route}'`);
  return page;
}

beforeAll(async () => {
  await kimo.kubectl(['apply', '-f', join(packageRoot(), 'k8s/base/lifecycle-controller/edit-policy.yaml')]);
  await Promise.all([kimo.template('web', { ttl: '3h' }), kimo.template('scarce', { maxInstances: 1 })]);
  const sets = {
    heats: { challenges: ['web', 'mistyped'], schedule: { startAt: inHours(-1), endAt: inHours(2) } },
    'kimo-hidden': { challenges: ['secret'], schedule: { endAt: '2000-01-01T00:00:00Z' } },
    someday: { challenges: ['web'], schedule: { startAt: '2099-06-01T00:00:00Z' } },
  };
  for (const [name, spec] of Object.entries(sets)) await kimo.sets.create({ metadata: { name }, spec });
  red = await kimo.as({ team: 'red', teamName: 'Red Pandas' }).start('web');
  await kimo.as({ team: 'red-2', teamName: 'Twins' }).start('scarce');
  for (const team of ['twin', 'waiter'])
    await kimo.as({ team, teamName: 'Twins' }).post('/instances', { template: 'scarce' });
});

it('counts queued instances apart from those within the capacity, and lets a preview past the queue', async () => {
  const page = await open('challenges');
  await waitForText(row(page, 'scarce'), '1 of 1');
  await waitForText(row(page, 'scarce'), '2 queued');
  await button(row(page, 'scarce'), 'Preview').click();
  await waitForText(page.getByRole('dialog'), 'Running');
  const name = await page.getByRole('dialog').getByRole('heading').first().innerText();
  const event = await until(() => kimo.webhook.events.find(({ subject }) => subject === name));
  expect(event.data.preview).toBe(true);
  await kimo.admin.delete(`/instances/${name}`);

  const { body } = await kimo.admin.get<{ items: TeamView[] }>('/admin/teams');
  expect(body.items.map(({ team }) => team).sort()).toEqual(['red', 'red-2', 'twin', 'waiter']);
  await page.goto(page.url().replace('challenges', `support?team=${encodeURIComponent(event.data.team ?? '')}`));
  await waitForText(page.getByRole('table', { name: 'History' }), 'Preview');
});

it('keeps filters through Back and a reload, trims them, and matches a team exactly', async () => {
  const page = await open('instances');
  await page.getByRole('searchbox').pressSequentially(' red ');
  await waitForText(page, '2 of 4 instances');
  await page.getByLabel('Team', { exact: true }).fill(' red ');
  await waitForText(page, '1 of 4 instances');
  await page.getByRole('link', { name: 'Red Pandas (red)' }).click();
  await page.getByRole('heading', { name: 'Team Red Pandas (red)' }).waitFor();
  await page.goBack();
  await waitForText(page, '1 of 4 instances');
  await page.reload();
  await waitForText(page, '1 of 4 instances');
  await page.getByRole('navigation').getByRole('link', { name: 'Instances' }).click();
  await waitForText(page, '4 instances');
});

it('finds a team by name with its newest event first, and offers each team that has the name', async () => {
  const page = await open('support', PHONE);
  const lookUp = async (text: string): Promise<void> => {
    await page.getByLabel('Team', { exact: true }).fill(text);
    await button(page, 'Look up').click();
  };
  await lookUp(' red pandas');
  const history = page.getByRole('table', { name: 'History' });
  await waitForText(history, 'running');
  expect(await history.locator('.badge').first().innerText()).toBe('running');
  expect(await usabilityFaults(page)).toEqual([]);
  await lookUp('twins');
  await eventually(async () => {
    const links = page.getByRole('list', { name: 'Teams with this name' }).getByRole('link');
    expect((await links.allInnerTexts()).sort()).toEqual(['Twins (red-2)', 'Twins (twin)', 'Twins (waiter)']);
  });
});

it('names a missing challenge, and keeps the timeline readable beside a round in 2099', async () => {
  const page = await open('overview');
  await waitForText(round(page, 'heats'), 'No such challenge: mistyped');
  await waitForText(round(page, 'someday'), /^opens in \d\d years$/);
  await waitForText(round(page, 'someday'), /2099/);
  const [track, span] = await Promise.all(
    ['.track', '.span'].map((css) => round(page, 'heats').locator(css).boundingBox()),
  );
  expect(span?.width).toBeGreaterThan((track?.width ?? Infinity) / 2);
});

it('shows no round for the set that hides challenges, and refuses to move its end', async () => {
  const page = await open('overview');
  await round(page, 'heats').waitFor();
  expect(await round(page, 'kimo-hidden').count()).toBe(0);
  const reply = await kimo.admin.put('/admin/sets/kimo-hidden/end', { endAt: inHours(1) });
  expect(reply).toMatchObject({ status: 400, body: { detail: expect.stringContaining('is not a round') } });
});

it('pauses and resumes a challenge', async () => {
  const page = await open('challenges');
  const start = async (): Promise<number> =>
    (await kimo.as({ team: 'late' }).post('/instances', { template: 'web' })).status;
  await button(row(page, 'web'), 'Pause').click();
  await waitForText(row(page, 'web'), 'Paused');
  expect((await kimo.as({ team: 'late' }).post('/instances', { template: 'web' })).body).toMatchObject({
    code: 'template_paused',
  });
  await button(row(page, 'web'), 'Resume').click();
  await button(row(page, 'web'), 'Pause').waitFor();
  expect(await start()).toBeLessThan(300);
});

it("moves a round's end in the organiser's time zone, and the expiry follows", async () => {
  const page = await open('overview');
  const endAt = Math.floor((Date.now() + HOUR_MS) / 60_000) * 60_000;
  await button(round(page, 'heats'), 'Move end').click();
  await page.getByLabel('New end').fill(new Date(endAt + 5.5 * HOUR_MS).toISOString().slice(0, 16));
  expect(await usabilityFaults(page)).toEqual([]);
  await button(page, 'Move').click();
  await waitForText(round(page, 'heats'), /^closes in 5\d:/);
  const { body } = await kimo.admin.get<InstanceView>(`/instances/${red.name}`);
  expect(Date.parse(body.expiresAt ?? '')).toBe(endAt);
});

it('does not count instances that wait for a broken template as within its capacity', async () => {
  const flagless = { maxInstances: 1, flagSecretRef: { name: 'absent' }, container: { flag: { env: 'FLAG' } } };
  await kimo.template('unready', flagless, { wait: false });
  for (const team of ['a', 'b', 'c'])
    await until(async () => (await kimo.as({ team }).post('/instances', { template: 'unready' })).status < 300);
  const page = await open('challenges');
  await waitForText(row(page, 'unready'), '3 waiting');
  await waitForText(row(page, 'unready'), '0 of 1');
});

it("does not take the id of a team with no instance for another team's name", async () => {
  const gone = kimo.as({ team: '17' });
  const { name } = await gone.start('web');
  await gone.delete(`/instances/${name}`);
  await until(async () => !(await kimo.instances.get(name)));
  await kimo.as({ team: 'mimic', teamName: '17' }).start('web');
  await waitForText(await open('instances?team=17'), 'No instance matches.');
});

it('resends the later events although the platform still refuses the six oldest', async () => {
  const isPlanted = ({ subject }: { subject: string }): boolean => /^(refused|wanted)-/.test(subject);
  const undeliveredCount = async (): Promise<number> =>
    (await kimo.admin.get<{ items: unknown[] }>('/admin/undelivered')).body.items.length;
  const publisher = new EventPublisher(kimo.stack);
  kimo.webhook.fail(422, isPlanted);
  try {
    for (let index = 0; index < 6; index++) await publisher.publish(`refused-${index}`, { count: 1 });
    await until(async () => (await undeliveredCount()) === 6);
    await publisher.publish('wanted-0', { count: 1 });
    await until(async () => (await undeliveredCount()) === 7);
  } finally {
    await publisher.close();
  }
  kimo.webhook.fail(422, ({ subject }) => subject.startsWith('refused-'));
  const page = await open('undelivered');
  const banner = page.getByRole('region', { name: 'Health' });
  await button(banner, 'Resend all').click();
  await waitForText(banner, /^The platform accepted 1 of 7 events/);
});

it('refuses both edits to players, for a missing object, and for an end before the start', async () => {
  const player = kimo.as({ team: 'red' });
  const replies = await Promise.all([
    player.put('/admin/templates/web/paused', { paused: true }),
    player.put('/admin/sets/heats/end', { endAt: inHours(9) }),
    kimo.admin.put('/admin/templates/absent/paused', { paused: true }),
    kimo.admin.put('/admin/sets/absent/end', { endAt: inHours(9) }),
    kimo.admin.put('/admin/sets/heats/end', { endAt: inHours(-2) }),
    kimo.admin.put('/admin/sets/heats/end', { endAt: 'soon' }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([403, 403, 404, 404, 400, 400]);
});

it('lets the lifecycle controller change nothing else of a template or a set', async () => {
  const asController = `--as=system:serviceaccount:${kimo.stack.systemNamespace}:lifecycle-controller`;
  const patch = (object: string, spec: object): Promise<string> =>
    kimo.kubectl([
      asController,
      'patch',
      object,
      '--type=merge',
      '--dry-run=server',
      `--patch=${JSON.stringify({ spec })}`,
    ]);
  await patch('challengetemplate/web', { paused: true });
  await expect(patch('challengetemplate/web', { container: { image: 'other' } })).rejects.toThrow(
    'ValidatingAdmissionPolicy',
  );
  await expect(patch('challengeset/heats', { challenges: ['scarce'] })).rejects.toThrow('ValidatingAdmissionPolicy');
});
