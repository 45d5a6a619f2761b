import type { Locator } from 'playwright-core';
import { FakeCtfd, FakeIssuer, useKimo, type World } from '@kimo/testing';
import { type DoctorReport, kimo as runCli, settingsOf, statusesOf } from '../cli/kimo-command';
import { useBrowser, waitForText } from './browser';

const browser = useBrowser();

async function openHealthBanner({ admin }: World): Promise<Locator> {
  const page = await browser.open(admin);
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  return page.getByRole('region', { name: 'Health' });
}

describe('with CTFd', () => {
  const ctfd = new FakeCtfd();
  const kimo = useKimo({
    env: { KIMO_BACKEND: 'ctfd' },
    prepare: async () => ({
      KIMO_CTFD_URL: (await ctfd.start()).url,
      KIMO_CTFD_ADMIN_TOKEN: ctfd.tokenFor({ id: 1, admin: true }),
    }),
  });
  afterAll(() => ctfd.stop());

  it("the banner and the doctor say that KIMO's admin token is refused, until it is accepted again", async () => {
    const banner = await openHealthBanner(kimo);
    const expired = { status: 401, body: { message: 'Your access token has expired' } };
    ctfd.fault = ({ path }) => (path.startsWith('/api/v1/configs/') ? expired : undefined);
    await waitForText(banner, /KIMO cannot read CTFd with its admin token.*KIMO_CTFD_ADMIN_TOKEN.*answered 401/);
    const doctor = await runCli<DoctorReport>('doctor --no-canaries --json', settingsOf(kimo));
    expect(statusesOf(doctor.json)).toMatchObject({ 'ctfd-token': 'warn' });
    ctfd.fault = undefined;
    await banner.waitFor({ state: 'detached' });
  });

  it('the banner says that CTFd is down, until it is back', async () => {
    const banner = await openHealthBanner(kimo);
    await ctfd.stop();
    await waitForText(banner, /the platform does not answer sign-ins/);
    await ctfd.start();
    await banner.waitFor({ state: 'detached' });
  });
});

describe("with a platform's JWKS", () => {
  const issuer = new FakeIssuer();
  const kimo = useKimo({
    prepare: async () => {
      await issuer.start();
      await issuer.stop();
      return { KIMO_JWKS_URL: issuer.url };
    },
  });
  afterAll(() => issuer.stop());

  it('the banner says that nobody can sign in, until the keys have been fetched', async () => {
    const banner = await openHealthBanner(kimo);
    await waitForText(banner, /the platform does not answer sign-ins/);
    await issuer.start();
    await banner.waitFor({ state: 'detached' });
  });
});
