import {
  type AuthRequest,
  type Backend,
  Forbidden,
  type Principal,
  SOLO_PREFIX,
  TemplateForbidden,
  Unauthenticated,
  Unavailable,
} from '@kimo/backend';
import { Clock, type EnvReader, missingSetting } from '@kimo/service';
import { parseAuthorizationToken } from '../../auth/credentials';
import { asJsonObject, asString, type JsonObject } from '../../json-object';
import { PlatformApi, type PlatformResponse } from '../platform-api';
import { TokenExpiries } from './token-expiries';

export const CHALLENGE_ID_ANNOTATION = 'kimo.io/ctfd-challenge-id';

const CURRENT_USER_PATH = '/api/v1/users/me';
// CTFd ignores the token of any request without this header, even a GET. Some versions refuse a charset in the header.
const JSON_HEADERS = { 'content-type': 'application/json' };

type SessionGet = (path: string) => Promise<PlatformResponse>;

const dataOf = ({ status, json }: PlatformResponse): JsonObject | undefined =>
  status === 200 && json?.success === true ? asJsonObject(json.data) : undefined;

/** CTFd's own refusals are JSON with a message. A proxy's page with the same status says nothing about the player. */
const isCtfdRefusal = ({ status, json }: PlatformResponse, ...statuses: number[]): boolean =>
  statuses.includes(status) && typeof json?.message === 'string';

/** Calls CTFd with the player's own token, so KIMO needs no CTFd account. */
export class CtfdBackend implements Backend {
  readonly name = 'ctfd';
  private readonly api: PlatformApi;
  private readonly tokenExpiries: TokenExpiries;

  constructor(env: EnvReader, clock: Clock = new Clock()) {
    this.tokenExpiries = new TokenExpiries(clock);
    this.api = new PlatformApi(
      'CTFd',
      env.url('KIMO_CTFD_URL') ?? missingSetting('KIMO_CTFD_URL', 'for the ctfd backend'),
    );
  }

  /** No event is sent, because anyone can read CTFd's notifications, whichever team they are addressed to. */
  async notify(): Promise<void> {}

  restrictsTemplate({ annotations }: NonNullable<AuthRequest['template']>): boolean {
    return CHALLENGE_ID_ANNOTATION in annotations;
  }

  async authenticate({ credential, template }: AuthRequest, signal: AbortSignal): Promise<Principal> {
    const { player, get } = await this.openSession(credential, signal);
    const [account, team, settings, validUntil] = await Promise.all([
      get(CURRENT_USER_PATH),
      get('/api/v1/teams/me'),
      get('/api/v1/configs/user_mode'),
      this.tokenExpiries.find(credential, () => get('/api/v1/tokens')),
    ]);
    this.assertAccountUsable(account);
    if (!dataOf(settings) && !isCtfdRefusal(settings, 403)) throw this.api.unexpectedResponse(settings);
    // Only an admin may read CTFd's configuration.
    const admin = dataOf(settings) !== undefined;
    const playerName = asString(dataOf(account)?.name);
    // In user mode, and for an admin without a team, the player is the team.
    const teamName = asString((dataOf(team) ?? dataOf(account))?.name);
    const principal = {
      player,
      team: this.resolveTeamId(team, player, admin),
      admin,
      playerName,
      teamName,
      validUntil,
    };
    const challengeId = template?.annotations[CHALLENGE_ID_ANNOTATION];
    if (challengeId !== undefined && !admin) await this.assertChallengeOpen(challengeId, get);
    return principal;
  }

  /** A call with the token opens a session. Later calls use the session, because CTFd applies bans only to sessions. */
  private async openSession(credential: string, signal: AbortSignal): Promise<{ player: string; get: SessionGet }> {
    const token = parseAuthorizationToken(credential, ['bearer', 'token']);
    if (!token) throw new Unauthenticated('Send your CTFd access token as "Authorization: Bearer <token>".');
    const response = await this.api.request(
      CURRENT_USER_PATH,
      { ...JSON_HEADERS, authorization: `Token ${token}` },
      signal,
    );
    if (isCtfdRefusal(response, 401))
      throw new Unauthenticated('CTFd does not know this token, or it has expired. Make one under Settings there.');
    const player = this.requireId(response);
    const { cookie } = response;
    if (!cookie)
      throw this.api.unexpectedResponse(response).because('CTFd set no session cookie, so bans cannot be checked');
    return { player, get: (path) => this.api.request(path, { ...JSON_HEADERS, cookie }, signal) };
  }

  private assertAccountUsable(account: PlatformResponse): void {
    // The same route has just answered the token with JSON, so this page is CTFd's own.
    if (account.status === 403 && !account.json) throw new Forbidden('You or your team are banned in CTFd.');
    if (account.status === 302 && account.headers.get('location')?.includes('/reset_password'))
      throw new Forbidden('Change your password in CTFd first.');
    // Any other response without an id is an outage, and this call throws for it.
    this.requireId(account);
  }

  /** Returns the id that the Chall-Manager plugin sends as sourceId, so that the plugin and the API agree on owners. */
  private resolveTeamId(team: PlatformResponse, player: string, admin: boolean): string {
    const inUserMode = isCtfdRefusal(team, 404);
    if (inUserMode) return player;
    if (!isCtfdRefusal(team, 403)) return this.requireId(team);
    if (admin) return SOLO_PREFIX + player;
    throw new Forbidden('Join or create a team in CTFd first.');
  }

  private async assertChallengeOpen(id: string, get: SessionGet): Promise<void> {
    if (!/^\d{1,10}$/.test(id))
      throw new Unavailable(
        `This template's ${CHALLENGE_ID_ANNOTATION} annotation must be a number. Tell the organisers.`,
      );
    const response = await get(`/api/v1/challenges/${id}`);
    const type = dataOf(response)?.type;
    // A locked challenge can answer 200 with a stub.
    if (type === 'hidden' || isCtfdRefusal(response, 403, 404))
      throw new TemplateForbidden('CTFd does not let you open this challenge now.');
    if (typeof type !== 'string') throw this.api.unexpectedResponse(response);
  }

  private requireId(response: PlatformResponse): string {
    const id = dataOf(response)?.id;
    if (!Number.isSafeInteger(id)) throw this.api.unexpectedResponse(response);
    return String(id);
  }
}
