import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { type AuthRequest, type Principal, Unavailable } from '@kimo/backend';
import { BusClient } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { digestOf } from '@kimo/domain';
import { Clock, SingleFlight } from '@kimo/service';
import { GatewayConfig } from '../gateway.config';
import { clientAddressOf } from './client-address';

const MAX_ACCEPTED_CREDENTIALS = 50_000;
const MAX_REFUSED_CREDENTIALS = 2_000;
const MAX_PENDING_CALLS = 4_000;
// The adapter may queue a sign-in for 5 s, and then wait 5 s for the platform and 3 s for JetStream.
const ADAPTER_TIMEOUT_MS = 15_000;

/** Asks the backend adapter whose credential this is, and caches the answer under a digest of the credential. */
@Injectable()
export class Authenticator {
  private readonly accepted = new LRUCache<string, Principal>({ max: MAX_ACCEPTED_CREDENTIALS });
  /** Refusals have their own cache, so that a flood of bad tokens cannot evict a good token. */
  private readonly refused = new LRUCache<string, Refusal>({ max: MAX_REFUSED_CREDENTIALS });
  private readonly everAccepted = new LRUCache<string, true>({ max: MAX_ACCEPTED_CREDENTIALS });
  private readonly pendingCalls = new SingleFlight<Principal>();

  constructor(
    private readonly config: GatewayConfig,
    private readonly bus: BusClient,
    private readonly clock: Clock,
  ) {}

  async authenticate(request: AuthRequest, source?: FastifyRequest): Promise<Principal> {
    const key = digestOf(64, request.credential, request.template);
    const cached = this.accepted.get(key) ?? this.refused.get(key);
    if (cached instanceof Refusal) throw cached;
    return cached ?? this.pendingCalls.run(key, () => this.askAdapter(key, request, source));
  }

  private async askAdapter(key: string, request: AuthRequest, source: FastifyRequest | undefined): Promise<Principal> {
    const credentialDigest = digestOf(64, request.credential);
    // A flood of invalid tokens can reach the limit. Credentials that were accepted before are exempt from it.
    if (this.pendingCalls.size >= MAX_PENDING_CALLS && !this.everAccepted.has(credentialDigest))
      throw new Unavailable('Too many sign-ins are under way. Try again in a moment.');
    const ttl = this.config.authCacheTtlMs;
    const clientAddress =
      source && clientAddressOf(source.ip, source.headers['x-forwarded-for'], this.config.trustedProxies);
    const options = { requestId: source?.id, timeoutMs: ADAPTER_TIMEOUT_MS };
    try {
      const principal = await this.bus.request('kimo.adapter.authenticate', { ...request, clientAddress }, options);
      const validForMs = Math.floor(Math.min(ttl, (principal.validUntil ?? Infinity) - this.clock.now()));
      if (validForMs > 0) this.accepted.set(key, principal, { ttl: validForMs });
      this.everAccepted.set(credentialDigest, true);
      return principal;
    } catch (error) {
      if (error instanceof Refusal && (error.code === 'unauthenticated' || error.code === 'forbidden'))
        this.refused.set(key, error, { ttl });
      throw error;
    }
  }
}
