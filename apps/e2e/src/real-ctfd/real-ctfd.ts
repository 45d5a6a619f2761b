import { randomBytes } from 'node:crypto';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { START_TIMEOUT_MS } from '@kimo/testing';
import { launchChromium } from '../console/browser';

export type UserMode = 'teams' | 'users';

export interface CtfdPlayer {
  readonly id: number;
  readonly name: string;
  /** The team, or in user mode the user. */
  readonly account: { readonly id: number; readonly name: string; readonly path: string };
}

const { CTFD_URL = '', CTFD_ADMIN_NAME = 'admin', CTFD_ADMIN_PASSWORD = 'admin-password' } = process.env;
const PLAYER_PASSWORD = 'player-password';
const WAIT_MS = 30_000;

/** A name that an earlier run against the same CTFd has not used. */
export const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(3).toString('hex')}`;

/** The CTFd at CTFD_URL. The tests change its configuration, so it must not be an event's. */
export class RealCtfd {
  readonly url = CTFD_URL.replace(/\/$/, '');
  adminPage!: Page;
  adminToken = '';
  private browser!: Browser;

  constructor(readonly mode: UserMode) {}

  async open(): Promise<void> {
    if (!this.url) throw new Error('Set CTFD_URL to a CTFd on this machine that has the plugin.');
    this.browser = await launchChromium(new URL(this.url).hostname);
    await this.setUpIfNew();
    this.adminPage = await this.logIn(CTFD_ADMIN_NAME, CTFD_ADMIN_PASSWORD);
    this.adminToken = await this.createToken(this.adminPage);
    await this.configure({ user_mode: this.mode, challenge_visibility: 'private', verify_emails: false });
    await this.resetEvent();
  }

  async close(): Promise<void> {
    await this.browser?.close();
  }

  /** Calls CTFd's API as the admin, and gives the reply's `data`. */
  async api<T = unknown>(method: string, path: string, body?: object): Promise<T> {
    // Gunicorn closes an idle connection after 2 s, which can be just as it is reused.
    const headers = {
      authorization: `Token ${this.adminToken}`,
      'content-type': 'application/json',
      connection: 'close',
    };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
    return ((await response.json()) as { data: T }).data;
  }

  configure(values: object): Promise<unknown> {
    return this.api('PATCH', '/configs', values);
  }

  resetEvent(): Promise<unknown> {
    return this.configure({ start: null, end: null, paused: false, view_after_ctf: true });
  }

  /** Without a teammate, the player gets an account of their own. */
  async addPlayer(prefix: string, teammate?: CtfdPlayer): Promise<CtfdPlayer> {
    const credentials = (name: string): object => ({
      name,
      email: `${uniqueName('mail')}@ctf.example`,
      password: PLAYER_PASSWORD,
    });
    const name = uniqueName(prefix);
    const { id } = await this.api<{ id: number }>('POST', '/users', credentials(name));
    if (this.mode === 'users') return { id, name, account: { id, name, path: `/users/${id}` } };
    const team =
      teammate?.account ?? (await this.api<{ id: number; name: string }>('POST', '/teams', credentials(`<b>${name}`)));
    await this.api('POST', `/teams/${team.id}/members`, { user_id: id });
    return { id, name, account: { id: team.id, name: team.name, path: `/teams/${team.id}` } };
  }

  async logIn(name: string, password = PLAYER_PASSWORD, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await this.newPage(options);
    await page.goto(`${this.url}/login`);
    await page.locator('#name').fill(name);
    await page.locator('#password').fill(password);
    await page.locator('#password').press('Enter');
    await page.waitForURL(({ pathname }) => !pathname.endsWith('/login'));
    return page;
  }

  /** Sends a request with the page's session, as a script in that page could. */
  post<T = unknown>(page: Page, path: string, body: object = {}): Promise<T> {
    return page.evaluate<T>(`fetch(${JSON.stringify(this.url + path)}, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'csrf-token': init.csrfNonce },
      body: ${JSON.stringify(JSON.stringify(body))},
    }).then((response) => response.json())`);
  }

  async createToken(page: Page): Promise<string> {
    return (await this.post<{ data: { value: string } }>(page, '/api/v1/tokens')).data.value;
  }

  private async newPage(options: BrowserContextOptions = {}): Promise<Page> {
    const context = await this.browser.newContext({ locale: 'en-US', ...options });
    context.setDefaultTimeout(WAIT_MS);
    return context.newPage();
  }

  private async setUpIfNew(): Promise<void> {
    const page = await this.newPage();
    await page.goto(`${this.url}/setup`);
    const form = { ctf_name: 'Test', name: CTFD_ADMIN_NAME, email: 'admin@ctf.example', password: CTFD_ADMIN_PASSWORD };
    if (page.url().endsWith('/setup'))
      await page.evaluate(`fetch(location.href, {
        method: 'POST',
        body: new URLSearchParams({ ...${JSON.stringify(form)}, ctf_theme: ctf_theme.value, nonce: init.csrfNonce }),
      }).then(({ status }) => status)`);
    await page.context().close();
  }
}

export function useRealCtfd(mode: UserMode): RealCtfd {
  const ctfd = new RealCtfd(mode);
  beforeAll(() => ctfd.open(), START_TIMEOUT_MS);
  afterEach(() => ctfd.resetEvent());
  afterAll(() => ctfd.close());
  return ctfd;
}
