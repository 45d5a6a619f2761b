import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { ensurePrograms } from '@kimo/cluster';
import { type ApiClient, START_TIMEOUT_MS } from '@kimo/testing';

// Browsers treat localhost as a secure context. Under this name the page has only what any plain http host has.
const HOST = 'ctf.test';
// This timeout is long enough for a busy machine.
const WAIT_MS = 90_000;

export const PHONE: BrowserContextOptions = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

export interface PageOptions extends BrowserContextOptions {
  /** How far ahead of the server the visitor's clock is. */
  readonly clockSkewMs?: number;
}

export interface TestBrowser {
  /** Follows the caller's sign-in link in a browser profile of its own. Without a token, opens the bare page. */
  open(caller: ApiClient, visit?: PageOptions): Promise<Page>;
  /**
   * CSP violations, uncaught errors, alerts and requests to other origins. A fault that is left here fails the test.
   */
  readonly faults: string[];
}

/** The browser reaches only loopback, and `otherHost` if it is given. */
export async function launchChromium(otherHost?: string): Promise<Browser> {
  const path = await ensurePrograms(['chromium']);
  const candidates = path.split(delimiter).map((dir) => join(dir, 'chromium'));
  return chromium.launch({
    executablePath: candidates.find((file) => existsSync(file)),
    args: [
      '--no-proxy-server',
      `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND${otherHost ? `, EXCLUDE ${otherHost}` : ''}`,
    ],
  });
}

function collectFaults(page: Page, origin: string, faults: string[]): void {
  page.on('pageerror', (error) => faults.push(`uncaught: ${error.message}`));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(`request: ${request.url()}`));
  page.on('dialog', (dialog) => {
    faults.push(`alert: ${dialog.message()}`);
    void dialog.dismiss();
  });
}

/** Runs Chromium for the tests of the enclosing block. */
export function useBrowser(): TestBrowser {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => void (browser = await launchChromium()), START_TIMEOUT_MS);
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  return {
    faults,
    async open({ url, token }, { clockSkewMs, ...options } = {}) {
      const origin = `http://${HOST}:${new URL(url).port}`;
      const context = await browser.newContext({ locale: 'en-US', ...options });
      context.setDefaultTimeout(WAIT_MS);
      context.on('page', (page) => collectFaults(page, origin, faults));
      if (clockSkewMs) await context.addInitScript(`{ const { now } = Date; Date.now = () => now() + ${clockSkewMs} }`);
      const page = await context.newPage();
      await page.goto(token ? `${origin}/#token=${await token}` : origin);
      return page;
    },
  };
}

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });

/** Waits for this text to be visible. A string must be an element's whole text. */
export const waitForText = (within: Page | Locator, text: string | RegExp): Promise<void> =>
  within.getByText(text, { exact: true }).filter({ visible: true }).first().waitFor();

export async function confirm(page: Page, verb: string): Promise<void> {
  await button(page.getByRole('dialog', { name: /\?$/ }), verb).click();
}

/** What axe finds against WCAG 2.1 AA, and whether the page is wider than the screen. */
export async function usabilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({
    runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], resultTypes: ['violations'], preload: false,
  })`);
  const width = await page.evaluate<number>('document.documentElement.scrollWidth');
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...(width > (page.viewportSize()?.width ?? 0) ? [`${width} pixels wide`] : []),
  ];
}
