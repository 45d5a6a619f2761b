import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Forbidden, Unavailable } from '@kimo/backend';
import { errorMessage } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { PlatformApi } from '../backends/platform-api';
import { type Account, CtfdAdminClient } from './ctfd-admin-client';
import { type EventState, parseEventTimes, whyEventIsClosed } from './event-state';
import { repeatUntilAborted } from './repeat-until-aborted';

const REFRESH_MS = 5_000;

interface LaunchTerms {
  readonly teamName?: string;
  /** When the event ends, and the instance with it. */
  readonly endsAt?: number;
}

/**
 * Holds starts to CTFd's own rules, whether they come through KIMO's API or through the Chall-Manager plugin. It allows
 * everything unless the backend is `ctfd`. While CTFd does not answer, the last known state of the event applies.
 */
@Injectable()
export class CtfdRules implements OnModuleInit, OnModuleDestroy {
  readonly admin?: CtfdAdminClient;
  /** Set while CTFd serves its pages, but gives the admin token no usable answer. */
  adminTokenFailure?: { readonly since: number; readonly error: string };
  private readonly pages?: PlatformApi;
  private readonly stopping = new AbortController();
  private state: EventState = {};
  private cookie = '';

  constructor(
    { ctfdRules: config }: BackendAdapterConfig,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.pages = config && new PlatformApi('CTFd', config.url);
    this.admin = config?.adminToken ? new CtfdAdminClient(config.url, config.adminToken) : undefined;
  }

  onModuleInit(): void {
    const { pages } = this;
    if (!pages) return;
    const refresh = (): Promise<void> =>
      this.refresh(pages).catch((error: unknown) => this.logger.warnThrottled("cannot read CTFd's event", error));
    void repeatUntilAborted(refresh, REFRESH_MS, this.stopping.signal);
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  /** For a player of KIMO's API, whose own token has shown the rest. Returns when the event ends. */
  allowStart(): number | undefined {
    // CTFd itself refuses a challenge before the start, and a template that it does not know may be for practice.
    const why = whyEventIsClosed({ ...this.state, startsAt: undefined }, this.clock.now());
    if (why) throw new Forbidden(why);
    return this.state.endsAt;
  }

  /** The plugin names only the account, so CTFd's admin API has to tell the rest. An admin may launch at any time. */
  async allowLaunch(accountId: string, challengeId: string): Promise<LaunchTerms> {
    const { admin } = this;
    try {
      const account = await admin?.findAccount(accountId);
      if (!admin || !account) return { endsAt: this.allowStart() };
      const why = await this.whyAccountIsRefused(admin, account, challengeId);
      if (why && !(await admin.hasAdmin(account))) throw new Forbidden(why);
      return { teamName: account.name, endsAt: why ? undefined : this.state.endsAt };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      // A token that has expired must not lock every team out.
      this.logger.warnThrottled('cannot check a launch with CTFd', error);
      return { endsAt: this.allowStart() };
    }
  }

  private async whyAccountIsRefused(
    admin: CtfdAdminClient,
    account: Account,
    challengeId: string,
  ): Promise<string | undefined> {
    if (account.isBanned) return 'The account is banned in CTFd.';
    const why = whyEventIsClosed(this.state, this.clock.now());
    return why ?? ((await admin.lacksPrerequisite(account, challengeId)) ? 'A prerequisite is not solved.' : undefined);
  }

  private async refresh(pages: PlatformApi): Promise<void> {
    const page = await pages.request('/login', { cookie: this.cookie }, AbortSignal.timeout(REFRESH_MS));
    if (page.status !== 200) throw pages.unexpectedResponse(page);
    this.cookie = page.cookie || this.cookie;
    this.state = { ...parseEventTimes(page.text), isPaused: this.admin && (await this.readPause(this.admin)) };
  }

  /** A pause is forgotten if it cannot be read again, or a token that expires during a pause would make it last. */
  private async readPause(admin: CtfdAdminClient): Promise<boolean> {
    try {
      const isPaused = await admin.isPaused();
      this.adminTokenFailure = undefined;
      return isPaused;
    } catch (error) {
      this.logger.warnThrottled('cannot read CTFd with KIMO_CTFD_ADMIN_TOKEN', error);
      this.adminTokenFailure = { since: this.adminTokenFailure?.since ?? this.clock.now(), error: errorMessage(error) };
      return false;
    }
  }
}
