import { type AuthRequest, type Backend, Forbidden, type Principal, Unauthenticated } from '@kimo/backend';
import { type EnvReader, missingSetting } from '@kimo/service';
import { parseAuthorizationToken } from '../../auth/credentials';
import { asJsonObject, asString } from '../../json-object';
import { PlatformApi, type PlatformResponse } from '../platform-api';

// rCTF has no admin flag, so KIMO treats the permission to edit challenges as admin rights.
const CHALLS_WRITE_PERMISSION = 2;

const kindOf = ({ json }: PlatformResponse): unknown => json?.kind;

/** Works with the redpwn and otter-sec forks. An rCTF account is a team, so its id is also the player's id. */
export class RctfBackend implements Backend {
  readonly name = 'rctf';
  private readonly api: PlatformApi;
  /** Only otter-sec's fork has the v2 API, and only the v2 API shows a ban. */
  private hasV2 = false;

  constructor(env: EnvReader) {
    this.api = new PlatformApi(
      'rCTF',
      env.url('KIMO_RCTF_URL') ?? missingSetting('KIMO_RCTF_URL', 'for the rctf backend'),
    );
  }

  /** No event is sent, because rCTF's page polls for the state of an instance. */
  async notify(): Promise<void> {}

  restrictsTemplate(): boolean {
    return false;
  }

  async authenticate({ credential }: AuthRequest, signal: AbortSignal): Promise<Principal> {
    const token = parseAuthorizationToken(credential);
    if (!token) throw new Unauthenticated('Send your rCTF token as "Authorization: Bearer <token>".');
    const response = await this.fetchAccount(token, signal);
    if (kindOf(response) !== 'badToken') return this.toPrincipal(response);
    const authToken = await this.exchangeTeamToken(token, signal);
    return this.toPrincipal(await this.fetchAccount(authToken, signal));
  }

  private async fetchAccount(token: string, signal: AbortSignal): Promise<PlatformResponse> {
    const fetchFrom = (version: string): Promise<PlatformResponse> =>
      this.api.request(`/api/${version}/users/me`, { authorization: `Bearer ${token}` }, signal);
    if (!this.hasV2) {
      const response = await fetchFrom('v1');
      if (kindOf(response) !== 'goodUserSelfData') return response;
    }
    const response = await fetchFrom('v2');
    this.hasV2 = response.status !== 404 && response.json !== undefined;
    return response;
  }

  /** Trades a team token for an auth token. Players copy the team token from a login link, so it may be URL-encoded. */
  private async exchangeTeamToken(token: string, signal: AbortSignal): Promise<string> {
    const teamToken = token.replace(/%(2B|2F|3D)/gi, decodeURIComponent);
    const headers = { 'content-type': 'application/json' };
    const response = await this.api.request('/api/v1/auth/login', headers, signal, { teamToken });
    const authToken = asJsonObject(response.json?.data)?.authToken;
    if (
      kindOf(response) === 'goodLogin' &&
      typeof authToken === 'string' &&
      parseAuthorizationToken(`Bearer ${authToken}`)
    )
      return authToken;
    if (kindOf(response) === 'badTokenVerification' || kindOf(response) === 'badUnknownUser')
      throw new Unauthenticated('rCTF does not know this token.');
    throw this.toError(response);
  }

  private toPrincipal(response: PlatformResponse): Principal {
    const { id, name, perms, banned } = asJsonObject(response.json?.data) ?? {};
    const known =
      kindOf(response) === 'goodUserData' || (kindOf(response) === 'goodUserSelfDataV2' && banned !== undefined);
    if (response.status !== 200 || !known || typeof id !== 'string') throw this.toError(response);
    if (banned) throw new Forbidden('Your team is banned in rCTF.');
    const admin = typeof perms === 'number' && (perms & CHALLS_WRITE_PERMISSION) !== 0;
    return { player: id, team: id, admin, playerName: asString(name), teamName: asString(name) };
  }

  /** The error depends on `kind` and not on the status, because rCTF also answers 401 outside the competition's hours. */
  private toError(response: PlatformResponse): Error {
    switch (kindOf(response)) {
      case 'badToken':
        return new Unauthenticated('rCTF does not know this token.');
      case 'badNotStarted':
      case 'badEnded':
        return new Forbidden('The competition is not running.');
      case 'badRateLimit':
        return this.api.unexpectedResponse(
          response,
          Math.ceil(Number(asJsonObject(response.json?.data)?.timeLeft) / 1_000) || undefined,
        );
      default:
        return this.api.unexpectedResponse(response);
    }
  }
}
