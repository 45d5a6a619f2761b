import { PlatformApi } from '../backends/platform-api';
import { asJsonObject, asString, type JsonObject } from '../json-object';

const TIMEOUT_MS = 5_000;
// CTFd's largest page.
const PAGE_SIZE = 100;

/** Whoever owns instances: a team, or in user mode a user. */
export interface Account {
  readonly path: string;
  readonly name?: string;
  readonly isBanned: boolean;
  readonly userIds: readonly string[];
}

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const valuesOf = (items: unknown, field: string): string[] =>
  asList(items).map((item) => String(asJsonObject(item)?.[field]));

/** Reads CTFd's API with an admin's token. Every method rejects with Unavailable if CTFd gives no usable answer. */
export class CtfdAdminClient {
  private readonly api: PlatformApi;
  /** CTFd stores a session for every request that brings no cookie. */
  private cookie = '';

  constructor(
    url: URL,
    private readonly token: string,
  ) {
    this.api = new PlatformApi('CTFd', url);
  }

  async isPaused(): Promise<boolean> {
    return ['1', 'true'].includes(String((await this.getData('/configs/paused'))?.value).toLowerCase());
  }

  async findAccount(id: string): Promise<Account | undefined> {
    return this.findAccountIn(await this.accountsPath(), id);
  }

  /** A listing leaves out banned and hidden accounts, so only the accounts that it lacks are read one by one. */
  async findBanned(ids: readonly string[]): Promise<string[]> {
    const accounts = await this.accountsPath();
    const unlisted = new Set(ids);
    for (let page: unknown = 1; page && unlisted.size > 0;) {
      const { data, meta } = (await this.get(`${accounts}?per_page=${PAGE_SIZE}&page=${Number(page)}`)) ?? {};
      for (const id of valuesOf(data, 'id')) unlisted.delete(id);
      page = asJsonObject(asJsonObject(meta)?.pagination)?.next;
    }
    const banned: string[] = [];
    for (const id of unlisted) if ((await this.findAccountIn(accounts, id))?.isBanned) banned.push(id);
    return banned;
  }

  async hasAdmin({ userIds }: Account): Promise<boolean> {
    const users = await Promise.all(userIds.map((id) => this.getData(`/users/${id}`)));
    return users.some((user) => user?.type === 'admin');
  }

  /** As in CTFd, a prerequisite that has been deleted does not count. */
  async lacksPrerequisite({ path }: Account, challengeId: string): Promise<boolean> {
    const required = asList((await this.getData(`/challenges/${challengeId}/requirements`))?.prerequisites).map(String);
    if (required.length === 0) return false;
    const solved = valuesOf((await this.get(`${path}/solves`))?.data, 'challenge_id');
    const unsolved = required.filter((id) => !solved.includes(id));
    return (await Promise.all(unsolved.map((id) => this.get(`/challenges/${id}/requirements`)))).some(Boolean);
  }

  private async accountsPath(): Promise<string> {
    return (await this.getData('/configs/user_mode'))?.value === 'teams' ? '/teams' : '/users';
  }

  private async findAccountIn(accounts: string, id: string): Promise<Account | undefined> {
    const path = `${accounts}/${encodeURIComponent(id)}`;
    const { name, banned, members = [id] } = (await this.getData(path)) ?? {};
    if (name === undefined) return undefined;
    return { path, name: asString(name), isBanned: banned === true, userIds: asList(members).map(String) };
  }

  private async getData(path: string): Promise<JsonObject | undefined> {
    return asJsonObject((await this.get(path))?.data);
  }

  /** Returns undefined for what does not exist. */
  private async get(path: string): Promise<JsonObject | undefined> {
    const headers = { authorization: `Token ${this.token}`, 'content-type': 'application/json', cookie: this.cookie };
    const response = await this.api.request(`/api/v1${path}`, headers, AbortSignal.timeout(TIMEOUT_MS));
    this.cookie = response.cookie || this.cookie;
    if (response.json && response.status === 404) return undefined;
    if (response.json?.success !== true) throw this.api.unexpectedResponse(response);
    return response.json;
  }
}
