import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { type AuthRequest, type Principal, TemplateForbidden, Unavailable } from '@kimo/backend';
import { digestOf } from '@kimo/domain';
import { Clock, SingleFlight } from '@kimo/service';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { withDeadline } from '../with-deadline';
import { BackendCaller } from './backend-caller.service';
import { principalInGracePeriod } from './grace-period';
import { RECHECK_WAIT_MS, SignInQueues, TooManySignIns } from './sign-in-queues.service';
import { type SignInEntry, SignInStore } from './sign-in-store.service';

const signIns = new Counter({
  name: 'kimo_sign_ins_total',
  help: 'Credentials that had to be checked with the scoring platform.',
  labelNames: ['result'],
});
for (const result of ['accepted', 'refused', 'grace', 'overloaded', 'unavailable']) signIns.inc({ result }, 0);

function resultOf(error: unknown): string {
  if (error instanceof TooManySignIns) return 'overloaded';
  return error instanceof Unavailable ? 'unavailable' : 'refused';
}

/** The entry of the credential, and for a start that the platform must allow, that of the credential and template. */
type Entries = readonly [credential: SignInEntry, ...template: SignInEntry[]];

/**
 * Authenticates with a backend that has to ask the platform. While the platform is slow or down, its last answer stands
 * in for KIMO_AUTH_GRACE.
 */
@Injectable()
export class PlatformAuthenticator {
  private readonly checks = new SingleFlight<Principal>();

  constructor(
    private readonly backend: BackendCaller,
    private readonly store: SignInStore,
    private readonly queues: SignInQueues,
    private readonly config: BackendAdapterConfig,
    private readonly clock: Clock,
  ) {}

  async authenticate(request: AuthRequest, clientAddress: string | undefined): Promise<Principal> {
    const entries = await this.readEntries(request);
    const standIn = this.findStandIn(entries);
    const check = this.checks.run(digestOf(64, request), () => {
      const [{ key, latest }] = entries;
      const call = (): Promise<Principal> => this.askAndRecord(request, entries);
      if (standIn) return this.queues.recheck(standIn, call);
      if (latest?.principal) return this.queues.checkKnown(latest.principal, call);
      return this.queues.checkNew(key, clientAddress, call);
    });
    try {
      const principal = await (standIn ? this.waitBriefly(check, entries) : check);
      signIns.inc({ result: 'accepted' });
      return principal;
    } catch (error) {
      const principal = error instanceof Unavailable ? this.findStandIn(entries) : undefined;
      signIns.inc({ result: principal ? 'grace' : resultOf(error) });
      if (!principal) throw error;
      return principal;
    }
  }

  private readEntries({ credential, template }: AuthRequest): Promise<Entries> {
    const read = (...parts: unknown[]): Promise<SignInEntry> =>
      this.store.read(digestOf(64, this.config.backend.name, credential, ...parts));
    return Promise.all([read(), ...(template ? [read(template)] : [])]);
  }

  private findStandIn(entries: Entries): Principal | undefined {
    const latest = entries.map((entry) => entry.latest);
    return principalInGracePeriod(latest, this.config.authGraceMs, this.clock.now());
  }

  /** The check goes on after the wait, so that a ban which a slow platform reports applies to the next request. */
  private waitBriefly(check: Promise<Principal>, entries: Entries): Promise<Principal> {
    const isSlow = (): Error => new Unavailable('The scoring platform is slow. Try again in a moment.');
    return withDeadline(RECHECK_WAIT_MS, isSlow, () => check).catch((error: unknown) => {
      // The grace period may have ended during the wait.
      if (error instanceof Unavailable && !this.findStandIn(entries)) return check;
      throw error;
    });
  }

  private async askAndRecord(request: AuthRequest, entries: Entries): Promise<Principal> {
    const askedAt = this.clock.now();
    try {
      const principal = await this.backend.authenticate(request);
      for (const entry of entries) void this.store.recordAcceptance(entry, principal, askedAt);
      return principal;
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      const refused = error instanceof TemplateForbidden ? entries.slice(1) : entries;
      await Promise.all(refused.map((entry) => this.store.recordRefusal(entry)));
      throw error;
    }
  }
}
