import { randomUUID } from 'node:crypto';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { isLiveInstance } from '@kimo/domain';
import { Logger } from '@kimo/service';
import { ChallengeLookup } from '../challenges/challenge-lookup.service';
import { GatewayClient } from '../gateway-client/gateway-client.service';
import type { CtfdAdminClient } from './ctfd-admin-client';
import { CtfdRules } from './ctfd-rules.service';
import { repeatUntilAborted } from './repeat-until-aborted';

// Each round costs CTFd one request for every hundred accounts.
const INTERVAL_MS = 15_000;
const CTFD_ACCOUNT_ID = /^[1-9]\d*$/;

/** Stops the instances of accounts that CTFd has banned. CTFd tells nobody of a ban, so this service has to ask. */
@Injectable()
export class BanEnforcer implements OnModuleInit, OnModuleDestroy {
  private readonly stopping = new AbortController();

  constructor(
    private readonly rules: CtfdRules,
    private readonly challenges: ChallengeLookup,
    private readonly gateway: GatewayClient,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    const { admin } = this.rules;
    if (!admin) return;
    const enforce = (): Promise<void> =>
      this.stopBanned(admin).catch((error: unknown) => this.logger.warnThrottled("cannot apply CTFd's bans", error));
    void repeatUntilAborted(enforce, INTERVAL_MS, this.stopping.signal);
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  private async stopBanned(admin: CtfdAdminClient): Promise<void> {
    const owned = this.challenges
      .listInstances()
      .filter((instance) => isLiveInstance(instance) && !instance.spec.preview)
      .map(({ metadata: { name }, spec: { templateRef, team = '', player } }) => ({
        name,
        template: templateRef,
        team,
        player,
      }))
      .filter(({ team }) => CTFD_ACCOUNT_ID.test(team));
    if (owned.length === 0) return;
    const banned = await admin.findBanned(owned.map(({ team }) => team));
    for (const query of owned.filter(({ team }) => banned.includes(team))) {
      const requestId = randomUUID();
      if (await this.gateway.stopInstance(query, requestId))
        this.logger.info("stopped a banned team's instance", { instance: query.name, team: query.team, requestId });
    }
  }
}
