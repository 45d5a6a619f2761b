import { Injectable } from '@nestjs/common';
import type { InstanceQuery } from '@kimo/bus';
import { formatDuration } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { isSameSecret } from '../../auth/credentials';
import { ChallengeLookup } from '../../challenges/challenge-lookup.service';
import { FlagReader } from '../../challenges/flag-reader.service';
import { PlatformFlags } from '../../flags/platform-flags.service';
import { GatewayClient } from '../../gateway-client/gateway-client.service';
import { assertNotPerPlayer } from '../assert-not-per-player';
import { type InstanceDetails, toInstanceDetails } from './instance-details';
import type { InstanceFormDto } from './instance-form.dto';

// rCTF gives every team the same flag of this provider.
const STATIC_FLAG_PROVIDER = 'flags/static';

function ttlOf({ timeoutMilliseconds }: InstanceFormDto): string | undefined {
  return timeoutMilliseconds === undefined ? undefined : formatDuration(timeoutMilliseconds);
}

/** Passes rCTF's requests to the gateway. rCTF's page polls, so no method waits and a start may queue. */
@Injectable()
export class RctfService {
  constructor(
    private readonly gateway: GatewayClient,
    private readonly challenges: ChallengeLookup,
    private readonly flagReader: FlagReader,
    private readonly platformFlags: PlatformFlags,
    private readonly clock: Clock,
  ) {}

  async startInstance(form: InstanceFormDto, requestId: string): Promise<InstanceDetails> {
    const { flag, provider } = form.flags?.[0] ?? {};
    const query = this.toInstanceQuery(form);
    // A start that brings a flag cannot claim a spare, but every spare already has the template's static flag.
    const isTemplatesFlag =
      flag !== undefined && isSameSecret(flag, await this.flagReader.readStaticFlag(query.template));
    const request = { ...query, ttl: ttlOf(form), flag: isTemplatesFlag ? undefined : flag, queue: true };
    const { instance } = await this.gateway.startInstance(request, requestId);
    if (flag && provider === STATIC_FLAG_PROVIDER) await this.platformFlags.recordStaticFlag(request.template, flag);
    return toInstanceDetails(instance, this.clock.now());
  }

  async getInstance(form: InstanceFormDto, requestId: string): Promise<InstanceDetails> {
    const instance = await this.gateway.findInstance(this.toInstanceQuery(form), requestId);
    return toInstanceDetails(instance, this.clock.now());
  }

  async extendInstance(form: InstanceFormDto, requestId: string): Promise<InstanceDetails> {
    const instance = await this.gateway.extendInstance({ ...this.toInstanceQuery(form), ttl: ttlOf(form) }, requestId);
    return toInstanceDetails(instance, this.clock.now());
  }

  async stopInstance(form: InstanceFormDto, requestId: string): Promise<InstanceDetails> {
    await this.gateway.stopInstance(this.toInstanceQuery(form), requestId);
    return toInstanceDetails(undefined, this.clock.now());
  }

  private toInstanceQuery({ teamId, challengeIntegrationId }: InstanceFormDto): InstanceQuery {
    assertNotPerPlayer(this.challenges.findTemplate(challengeIntegrationId));
    return { team: teamId, template: challengeIntegrationId };
  }
}
