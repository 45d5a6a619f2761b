import { randomBytes, randomUUID } from 'node:crypto';
import { type FakeResponse, type RecordedRequest, FakePlatform, htmlPage } from './fake-platform';

export interface CtfdUser {
  readonly id: number;
  team?: number;
  admin?: boolean;
  banned?: boolean;
  expired?: boolean;
  /** The expiry of each of the account's tokens, as CTFd lists them. */
  tokenExpirations?: string[];
  mustChangePassword?: boolean;
}

/** CTFd shows a challenge with unmet prerequisites as either `anonymized` or `locked`. */
export type CtfdChallenge = 'open' | 'hidden' | 'locked' | 'anonymized';

const data = (value: object): FakeResponse => ({ status: 200, body: { success: true, data: value } });
const refusal = (status: number, message: string): FakeResponse => ({ status, body: { message } });
const redirect = (location: string): FakeResponse => ({ ...htmlPage(302, 'Redirecting'), headers: { location } });

/** The routes of CTFd 3.8 that KIMO calls, with their oddities. */
export class FakeCtfd extends FakePlatform {
  mode: 'teams' | 'users' = 'teams';
  hasStarted = true;
  /** In Unix seconds. */
  endsAt?: number;
  isPaused = false;
  readonly bannedTeams = new Set<number>();
  readonly challenges = new Map<number, CtfdChallenge>();
  /** The sessions by cookie. Every request that carries a token opens a new session. */
  readonly sessions = new Map<string, CtfdUser>();
  private readonly tokens = new Map<string, CtfdUser>();

  tokenFor(user: CtfdUser): string {
    const token = `ctfd_${randomBytes(32).toString('hex')}`;
    this.tokens.set(token, user);
    return token;
  }

  protected answer({ path, headers: { authorization, cookie = '', ...headers } }: RecordedRequest): FakeResponse {
    if (!path.startsWith('/api/'))
      return htmlPage(200, `Login<script>init = { 'end': ${this.endsAt ?? null} }</script>`);
    // CTFd checks for bans before it reads the token, so a ban applies only to a request with a session cookie.
    const known = this.sessions.get(cookie);
    if (known?.banned || this.bannedTeams.has(known?.team ?? 0)) return htmlPage(403, 'Banned');
    if (known?.mustChangePassword) return redirect('/reset_password/reset-secret');
    if (known) return this.route(path, known);
    if (headers['content-type'] !== 'application/json') return redirect('/login');
    if (!authorization) return refusal(403, 'Forbidden');

    const user = this.tokens.get(authorization.split(' ')[1] ?? '');
    if (!user || user.expired) return refusal(401, `Your access token ${user ? 'has expired' : 'is invalid'}`);
    const session = `session=${randomUUID()}.signature`;
    this.sessions.set(session, user);
    return { ...this.route(path, user), headers: { 'set-cookie': `${session}; HttpOnly; Path=/; SameSite=Lax` } };
  }

  private route(path: string, user: CtfdUser): FakeResponse {
    const { id, team = null, admin } = user;
    if (path === '/api/v1/users/me') return data({ id, name: `user ${id}`, team_id: team });
    if (path === '/api/v1/tokens')
      return data((user.tokenExpirations ?? []).map((expiration, at) => ({ id: at + 1, type: 'user', expiration })));
    if (path === '/api/v1/configs/user_mode') return admin ? data({ value: this.mode }) : refusal(403, 'Forbidden');
    if (path === '/api/v1/configs/paused' && admin) return data({ value: this.isPaused ? '1' : '0' });
    // An account that a listing lacks is read by its id, so an empty listing is enough.
    if (path.startsWith('/api/v1/teams?') && admin) return data([]);
    const teamId = Number(/^\/api\/v1\/teams\/(\d+)$/.exec(path)?.[1]);
    if (teamId && admin)
      return data({ id: teamId, name: `team ${teamId}`, banned: this.bannedTeams.has(teamId), members: [] });
    if (path === '/api/v1/teams/me' && this.mode === 'teams')
      return team === null ? refusal(403, 'Forbidden') : data({ id: team, name: `team ${team}` });
    const [, challenge] = /^\/api\/v1\/challenges\/(\d+)$/.exec(path) ?? [];
    return challenge ? this.challenge(Number(challenge), user) : refusal(404, 'Not found');
  }

  private challenge(id: number, { admin }: CtfdUser): FakeResponse {
    const state = this.challenges.get(id);
    if (!admin && !this.hasStarted) return refusal(403, 'The CTF has not started yet');
    if (state === 'open' || (state && admin)) return data({ id, type: 'standard', state: 'visible' });
    if (state === 'anonymized') return data({ id, type: 'hidden', name: '???' });
    return state === 'locked' ? refusal(403, 'Forbidden') : refusal(404, 'Not found');
  }
}
