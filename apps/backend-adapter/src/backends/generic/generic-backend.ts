import { errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { type AuthRequest, type Backend, type Principal, Unauthenticated, Unavailable } from '@kimo/backend';
import { Clock, type EnvReader, missingSetting } from '@kimo/service';
import { parseAuthorizationToken } from '../../auth/credentials';
import { principalFromClaims } from './claims';
import { JwksCache } from './jwks-cache';

const PUBLIC_KEY_ALGORITHMS = [
  ...['RS', 'PS', 'ES'].flatMap((family) => ['256', '384', '512'].map((bits) => family + bits)),
  'EdDSA',
  'Ed25519',
];

function describeBadClaim(claim: string, isMissing: boolean): string {
  return `The token's "${claim}" claim is ${isMissing ? 'missing' : 'not accepted'}.`;
}

function describeJwtError(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'The token has expired.';
  if (error instanceof errors.JWTClaimValidationFailed)
    return describeBadClaim(error.claim, error.reason === 'missing');
  return 'The token is not a JWT that the scoring platform signed.';
}

/** Verifies JWTs, and so works with any platform that can sign them. */
export class GenericBackend implements Backend {
  readonly name = 'generic';
  readonly verifiesLocally = true;
  private readonly secret?: Uint8Array;
  private readonly jwks?: JwksCache;
  private readonly issuer?: string;
  private readonly algorithms: string[];

  constructor(env: EnvReader, clock: Clock = new Clock()) {
    const [secret, url] = [env.secret('KIMO_JWT_SECRET'), env.url('KIMO_JWKS_URL')];
    if (!secret && !url) missingSetting('KIMO_JWT_SECRET', 'for the generic backend, unless KIMO_JWKS_URL is');
    this.issuer = env.text('KIMO_JWT_ISSUER');
    if (this.issuer && !url) missingSetting('KIMO_JWKS_URL', 'for KIMO_JWT_ISSUER to have any effect');
    this.secret = secret ? new TextEncoder().encode(secret) : undefined;
    this.jwks = url && new JwksCache(url, clock);
    this.algorithms = [...(secret ? ['HS256'] : []), ...(url ? PUBLIC_KEY_ALGORITHMS : [])];
  }

  /** No event is sent. The platform can get events from the webhook or the event stream. */
  async notify(): Promise<void> {}

  async authenticate({ credential }: AuthRequest): Promise<Principal> {
    const token = parseAuthorizationToken(credential);
    if (!token) throw new Unauthenticated('Send your token as "Authorization: Bearer <token>".');
    const options = { algorithms: this.algorithms, audience: 'kimo', requiredClaims: ['exp', 'sub'] };
    const { payload, protectedHeader } = await jwtVerify(token, this.resolveKey, options).catch(
      async (error: unknown) => {
        // The gateway's health check sends a token that is no JWT, and has to learn that the platform's tokens would fail.
        if (error instanceof errors.JWSInvalid) await this.jwks?.ensureKeys();
        throw error instanceof Unavailable ? error : new Unauthenticated(describeJwtError(error));
      },
    );
    // One set of public keys may sign for many tenants. The secret is KIMO's alone, and `kimo token` names no issuer.
    if (this.issuer && protectedHeader.alg !== 'HS256' && payload.iss !== this.issuer)
      throw new Unauthenticated(describeBadClaim('iss', payload.iss === undefined));
    return principalFromClaims(payload);
  }

  private readonly resolveKey: JWTVerifyGetKey = async (header, token) => {
    if (this.secret && header.alg === 'HS256') return this.secret;
    if (!this.jwks) throw new errors.JWKSNoMatchingKey();
    return this.jwks.getKey(header, token);
  };
}
