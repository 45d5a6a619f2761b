import type { Locator, Page } from 'playwright-core';
import { DEMO_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { eventually, until, useKimo } from '@kimo/testing';
import { type DoctorReport, kimo as runCli, settingsOf } from './cli/kimo-command';
import {
  button,
  confirm,
  MARKUP,
  PHONE,
  waitForText,
  usabilityFaults,
  useBrowser,
  type PageOptions,
} from './console/browser';

const kimo = useKimo();
const browser = useBrowser();

const FLAG = 'flag{seen-by-no-organiser}';
const HOUR_MS = 3_600_000;
let red: InstanceView, blue: InstanceView, failed: InstanceView;

const row = (page: Page, text: string): Locator => page.getByRole('row').filter({ hasText: text });
const current = async ({ name }: InstanceView): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;

async function goTo(page: Page, tab: string): Promise<Page> {
  await page.getByRole('navigation').getByRole('link', { name: tab }).click();
  await page.getByRole('heading', { name: tab, level: 1 }).waitFor();
  return page;
}

const open = async (tab: string, visit?: PageOptions): Promise<Page> =>
  goTo(await browser.open(kimo.admin, visit), tab);

beforeAll(async () => {
  await kimo.secret('flag', FLAG);
  const flagged = { flagSecretRef: { name: 'flag' }, container: { flag: { env: 'FLAG' } } };
  const crash = ['sh', '-c', 'echo "no database for $FLAG"; sleep 600'];
  await Promise.all([
    kimo.template('web', { ...flagged, flagMode: 'perInstance', displayName: MARKUP, maxInstances: 5 }),
    // Its container has to start and write its log before the startTimeout, even on a busy machine.
    kimo.template('broken', { ...flagged, startTimeout: '30s', container: { ...flagged.container, command: crash } }),
    kimo.template('pooled', { pool: { size: 1 } }),
    kimo.template('later'),
    kimo.template('flagless', { ...flagged, flagSecretRef: { name: 'absent' } }, { wait: false }),
  ]);
  const hours = (from: number, to: number): object => ({
    startAt: new Date(Date.now() + from * HOUR_MS).toISOString(),
    endAt: new Date(Date.now() + to * HOUR_MS).toISOString(),
  });
  await kimo.sets.create({ metadata: { name: 'heats' }, spec: { challenges: ['web'], schedule: hours(-1, 2) } });
  await kimo.sets.create({ metadata: { name: 'final' }, spec: { challenges: ['later'], schedule: hours(3, 4) } });

  // The platform keeps refusing one event, so the adapter sets that event aside as undeliverable.
  kimo.webhook.fail(422, ({ type, data }) => data.team === 'red' && type === 'io.kimo.instance.running');
  failed = (await kimo.as({ team: MARKUP }).post<InstanceView>('/instances', { template: 'broken' })).body;
  [red, blue] = await Promise.all([kimo.as({ team: 'red' }).start('web'), kimo.as({ team: 'blue' }).start('web')]);
});

it('shows each challenge’s readiness, capacity and pool', async () => {
  const page = await open('Challenges');
  await waitForText(row(page, MARKUP), '2 of 5');
  await waitForText(row(page, 'pooled'), '1 of 1 ready');
  await waitForText(row(page, 'later'), 'Closed');
  await waitForText(row(page, 'flagless'), 'Not ready');
  await waitForText(row(page, 'flagless'), /absent/);
});

it('lists a shared flag with both teams', async () => {
  const flag = (await kimo.exec(await kimo.podOf(red.name), 'echo $FLAG')).trim();
  await eventually(async () => {
    const { body } = await kimo.adapter.post('/flags/verify', { template: 'web', team: 'blue', flag });
    expect(body).toMatchObject({ result: 'shared' });
  });
  const page = await open('Shared flags');
  await row(page, red.name).first().waitFor();
  expect(await row(page, red.name).first().getByRole('link').allInnerTexts()).toEqual(['blue', 'red']);

  await row(page, red.name).first().getByRole('link', { name: 'blue' }).click();
  await page.getByRole('heading', { name: 'Team blue' }).waitFor();
  await waitForText(page.getByRole('table', { name: 'Shared flags' }), red.name);
});

it('answers a ticket from a team’s history and the masked logs of its failed instance', async () => {
  const page = await open('Support');
  await page.getByLabel('Team', { exact: true }).fill(MARKUP);
  await button(page, 'Look up').click();
  await waitForText(page.getByRole('table', { name: 'Instances' }), 'Failed');
  await page.reload();
  await waitForText(page.getByRole('table', { name: 'History' }), 'failed');
  await button(page, failed.name).click();
  await waitForText(page.getByRole('dialog'), /no database for/);
  expect(await page.content()).not.toContain('seen-by-no-organiser');
  expect(await page.locator('b, img[src=x]').count()).toBe(0);
  expect(await usabilityFaults(page)).toEqual([]);
});

it('gives an overview with charts and the rounds', async () => {
  const page = await open('Overview');
  await page.getByRole('link', { name: 'Live instances 2' }).waitFor();
  await page.getByRole('link', { name: 'Running 2' }).waitFor();
  await waitForText(page, '1 challenge not ready.');
  await waitForText(page.getByRole('figure', { name: 'Start times' }), /median .+ 2 starts, 1 failed/);
  const live = page.getByRole('figure', { name: 'Live instances' });
  await waitForText(live, 'peak 3');
  await live.getByRole('img').press('ArrowLeft');
  await waitForText(live, /most at once [23]/);
  const rounds = await page.getByRole('list', { name: 'Rounds' }).getByRole('listitem').allInnerTexts();
  expect(rounds).toEqual([
    expect.stringMatching(/^heats\s+closes in 1:/),
    expect.stringMatching(/^final\s+opens in 2:/),
  ]);

  await page.getByRole('link', { name: 'Failed 1' }).click();
  await row(page, failed.name).waitFor();
  await waitForText(page, '1 of 3 instances');
});

it.each([
  ['light on a desktop', { colorScheme: 'light' }],
  ['dark on a phone', { colorScheme: 'dark', ...PHONE }],
] as const)('is usable %s', async (_name, visit) => {
  const page = await browser.open(kimo.admin, visit);
  for (const tab of ['Overview', 'Instances', 'Challenges']) {
    await goTo(page, tab);
    await until(async () => (await page.getByText('Loading…').count()) === 0);
    expect({ [tab]: await usabilityFaults(page) }).toEqual({ [tab]: [] });
  }
});

it('resends an event that the platform refused', async () => {
  await until(async () => (await kimo.admin.get<{ items: unknown[] }>('/admin/undelivered')).body.items[0]);
  const page = await open('Undelivered');
  await button(row(page, red.name), 'Resend').click();
  await waitForText(page.getByRole('alert'), /stays set aside/);
  const banner = page.getByRole('region', { name: 'Health' });
  await button(banner, 'Resend all').click();
  await waitForText(banner, /^The platform accepted 0 of 1 event/);
  expect(kimo.webhook.kindsOf(red.name)).not.toContain('running');

  await kimo.webhook.recover();
  await button(banner, 'Resend all').click();
  await waitForText(page, 'No event has been set aside.');
  expect(kimo.webhook.kindsOf(red.name)).toContain('running');
});

it('resets all outdated instances after a hotfix', async () => {
  const page = await open('Instances');
  const hotfix = JSON.stringify({ spec: { container: { env: [{ name: 'FIXED', value: 'yes' }] } } });
  await kimo.kubectl(['patch', 'challengetemplate/web', '--type=merge', `--patch=${hotfix}`]);
  await waitForText(page, '2 outdated instances.');
  await waitForText(row(page, red.name), 'Outdated');
  await button(page, 'Reset all outdated').click();
  await confirm(page, 'Reset all');
  await waitForText(page, 'Reset 2 instances.');
  await button(page, 'Reset all outdated').waitFor({ state: 'detached' });
  for (const { name } of [red, blue])
    await eventually(async () => expect(await kimo.exec(await kimo.podOf(name), 'echo $FIXED')).toContain('yes'));
});

it('finds an instance, then extends, resets and stops it', async () => {
  const page = await open('Instances');
  await page.getByRole('searchbox').fill('BLUE web');
  await waitForText(page, '1 of 3 instances');
  await button(page, blue.name).click();
  const dialog = page.getByRole('dialog', { name: blue.name, exact: true });
  const extend = async (ttl: string): Promise<void> => {
    await dialog.getByLabel('Time left from now').fill(ttl);
    await button(dialog, 'Extend').click();
  };
  await extend('soon');
  await waitForText(dialog.getByRole('alert'), /ttl/);
  await extend('90m');
  await waitForText(dialog, /It now expires/);
  expect(Date.parse((await current(blue)).expiresAt ?? '')).toBeGreaterThan(Date.now() + 1.4 * HOUR_MS);

  await button(dialog, 'Reset').click();
  await confirm(page, 'Reset');
  await until(() => kimo.webhook.kindsOf(blue.name).filter((kind) => kind === 'reset').length === 2);
  await button(dialog, 'Stop').click();
  await confirm(page, 'Stop');
  await waitForText(dialog, 'This instance has ended.');
  await until(() => kimo.webhook.kindsOf(blue.name).includes('deleted'));
});

it('shows the logs of an instance that is gone, and a webhook that fails', async () => {
  kimo.webhook.fail(401);
  await kimo.admin.delete(`/instances/${failed.name}`);
  const page = await open('Support');
  await page.getByLabel('Team', { exact: true }).fill(MARKUP);
  await button(page, 'Look up').click();
  await waitForText(page, 'This team has no instance right now.');
  await waitForText(page.getByRole('region', { name: 'Health' }), /Since .+ the webhook answered 401/);
  await waitForText(page.getByRole('region', { name: 'Health' }), /Events that wait: [1-9]/);
  expect(await usabilityFaults(page)).toEqual([]);
  await button(page, 'Show').first().click();
  await waitForText(page.getByRole('dialog'), 'no database for [flag]');
  await kimo.webhook.recover();
  await page.getByRole('region', { name: 'Health' }).waitFor({ state: 'detached' });
});

it('previews a closed challenge, and keeps the organiser’s token to one tab', async () => {
  const page = await open('Challenges');
  await button(row(page, 'later'), 'Preview').click();
  await waitForText(page.getByRole('dialog'), 'Running');
  await waitForText(page.getByRole('dialog'), 'Preview');
  await page.keyboard.press('Escape');
  await goTo(page, 'Overview');
  await page.getByRole('link', { name: 'Live instances 2' }).waitFor();
  await page.getByRole('link', { name: 'Teams playing 1' }).waitFor();

  const other = await page.context().newPage();
  await other.goto(page.url());
  await waitForText(other, 'Sign in to KIMO');
});

it('shows a challenge whose spares all fail as failing, with the cause', async () => {
  await kimo.template('doomed', { pool: { size: 1 }, startTimeout: '3s', container: { command: ['false'] } });
  const page = await open('Challenges');
  await waitForText(row(page, 'doomed'), 'Spares fail');
  await kimo.kubectl(['delete', 'challengetemplate/doomed', '--wait=false']);
});

describe('checks', () => {
  beforeAll(async () => {
    const serve = ['sh', '-c', 'echo "serving $FLAG"; echo "$FLAG" > /tmp/flag; exec httpd -f -p 8080 -h /tmp'];
    const challenge = { flagSecretRef: { name: 'flag' }, container: { flag: { env: 'FLAG' }, command: serve } };
    const solver = (script: string): object => ({ image: DEMO_IMAGE, command: ['sh', '-c', script] });
    await Promise.all([
      kimo.template('easy', { ...challenge, check: solver('wget -qO- "$KIMO_ENDPOINT_HTTP_URL/flag"') }),
      kimo.template('hard', { ...challenge, check: solver(`echo '${MARKUP}'`) }),
      kimo.template(
        'faulty',
        { ...challenge, flagSecretRef: { name: 'absent' }, check: solver('true') },
        { wait: false },
      ),
    ]);
  });

  it('shows the last result, its age and its output as text, with flags masked', async () => {
    const page = await open('Challenges', PHONE);
    await waitForText(row(page, 'pooled'), 'No solver');
    await waitForText(row(page, 'faulty'), 'Not checked yet');
    await waitForText(row(page, 'easy'), 'Passed');
    await waitForText(row(page, 'hard'), 'Failed');
    await waitForText(row(page, 'hard'), /^(just now|\d+ min ago)$/);
    expect(await button(row(page, 'faulty'), 'Check now').count()).toBe(0);
    expect(await usabilityFaults(page)).toEqual([]);

    await button(row(page, 'hard'), 'Output').click();
    const dialog = page.getByRole('dialog', { name: 'Last check of hard' });
    await waitForText(dialog, MARKUP);
    await waitForText(dialog, /serving \[flag\]/);
    expect(await usabilityFaults(page)).toEqual([]);
    await button(dialog, 'Close').click();
    await button(row(page, 'easy'), 'Output').click();
    await waitForText(page.getByRole('dialog'), '[flag]');
    expect(await page.content()).not.toContain('flag{');
  });

  it('runs another check on "Check now"', async () => {
    const page = await open('Challenges');
    const before = await row(page, 'easy').locator('time').getAttribute('datetime');
    await button(row(page, 'easy'), 'Check now').click();
    await waitForText(page, /^easy will be checked/);
    await row(page, 'easy').locator(`time:not([datetime="${before}"])`).waitFor();
    expect((await kimo.templates.get('easy'))?.status?.check).toMatchObject({ result: 'Passed', requestCount: 1 });
  });

  it('refuses players, and a template that has no solver or cannot be checked', async () => {
    const path = (template: string): string => `/admin/templates/${template}/check`;
    const player = kimo.as({ team: 'red' });
    const replies = await Promise.all([
      ...[player.get(path('easy')), player.post(path('easy'))],
      ...['absent', 'pooled', 'faulty'].map((template) => kimo.admin.post(path(template))),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([403, 403, 404, 404, 400]);
    expect((await player.get('/templates/easy')).body).not.toHaveProperty('check');
  });

  it('has kimo doctor list what has not passed in the next round', async () => {
    await kimo.kubectl([
      'patch',
      'cset/final',
      '--type=merge',
      '--patch={"spec":{"challenges":["later","easy","hard"]}}',
    ]);
    const { json } = await runCli<DoctorReport>('doctor --no-canaries --json', settingsOf(kimo));
    expect(json.checks.find(({ name }) => name === 'solvers')).toMatchObject({
      status: 'fail',
      message: expect.stringMatching(/^not passed: 2 of 3 .* final\nhard failed its check: .*\nlater has no solver$/),
    });
  });
});
