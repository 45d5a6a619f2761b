import { Injectable } from '@nestjs/common';
import type { InstanceQuery } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { ChallengeLookup } from '../../challenges/challenge-lookup.service';
import { GatewayClient } from '../../gateway-client/gateway-client.service';
import { assertNotPerPlayer } from '../assert-not-per-player';
import { AlreadyExistsError } from './already-exists.error';
import { applyBindingUpdate, assertTemplateIsFree, type Binding, ttlToReachUntil } from './binding';
import { BindingStore, throwChallengeNotFound } from './binding-store.service';
import type { UpdateChallengeDto } from './chall-manager.dto';
import { type ChallengeResponse, toChallengeResponse } from './responses';

// This is enough to stop a thousand instances within the plugin's timeout, and few enough not to slow down players.
const CHANGE_BATCH_SIZE = 16;

/** Implements Chall-Manager's challenge API. A challenge is a binding to a template, which is never changed. */
@Injectable()
export class ChallManagerChallengesService {
  constructor(
    private readonly bindings: BindingStore,
    private readonly challenges: ChallengeLookup,
    private readonly gateway: GatewayClient,
  ) {}

  /** The plugin answers a 409 by deleting the challenge and its instances, so repeating a binding must succeed. */
  async create(binding: Binding): Promise<ChallengeResponse> {
    this.assertValidScenario(binding.scenario);
    await this.bindings.update(binding.id, (current, all) => {
      if (current && current.scenario !== binding.scenario)
        throw new AlreadyExistsError(`A challenge ${binding.id}, for the template ${current.scenario},`);
      if (!current) assertTemplateIsFree(binding, all);
      return binding;
    });
    return toChallengeResponse(binding, []);
  }

  async get(id: string, requestId: string): Promise<ChallengeResponse> {
    return this.toResponseWithInstances(await this.bindings.get(id), requestId);
  }

  async list(requestId: string): Promise<ChallengeResponse[]> {
    return Promise.all((await this.bindings.list()).map((binding) => this.toResponseWithInstances(binding, requestId)));
  }

  /** The binding is written after the instances, so that repeating a failed request finishes the work. */
  async update(id: string, change: UpdateChallengeDto, requestId: string): Promise<ChallengeResponse> {
    const before = await this.bindings.get(id);
    const wanted = applyBindingUpdate(before, change);
    const { scenario, until } = wanted;
    if (scenario !== before.scenario) {
      this.assertValidScenario(scenario);
      assertTemplateIsFree(wanted, await this.bindings.list());
      await this.stopInstances(before, requestId);
    } else if (until !== before.until) {
      await this.forEachInstance(before, requestId, (query, createdAt) =>
        this.gateway.setDeadline(
          { ...query, notAfter: until ?? null, ttl: ttlToReachUntil(wanted, createdAt) },
          requestId,
        ),
      );
    }
    const after = await this.bindings.update(id, (current) =>
      applyBindingUpdate(current ?? throwChallengeNotFound(id), change),
    );
    return this.toResponseWithInstances(after, requestId);
  }

  async delete(id: string, requestId: string): Promise<void> {
    await this.stopInstances(await this.bindings.get(id), requestId);
    await this.bindings.update(id, () => undefined);
  }

  private async toResponseWithInstances(binding: Binding, requestId: string): Promise<ChallengeResponse> {
    return toChallengeResponse(binding, await this.gateway.listInstances({ template: binding.scenario }, requestId));
  }

  private assertValidScenario(scenario: string): void {
    const template = this.challenges.findTemplate(scenario);
    if (!template)
      throw new Refusal('invalid_request', `scenario must name a ChallengeTemplate, and there is no ${scenario}.`);
    assertNotPerPlayer(template);
  }

  private stopInstances(binding: Binding, requestId: string): Promise<void> {
    return this.forEachInstance(binding, requestId, (query) => this.gateway.stopInstance(query, requestId));
  }

  /** Skips a shared instance, and a template that an earlier release of KIMO let another challenge use as well. */
  private async forEachInstance(
    { id, scenario: template }: Binding,
    requestId: string,
    change: (query: InstanceQuery, createdAt: string) => Promise<unknown>,
  ): Promise<void> {
    if ((await this.bindings.list()).some((other) => other.id !== id && other.scenario === template)) return;
    const changes = (await this.gateway.listInstances({ template }, requestId)).flatMap(
      ({ team, player, name, createdAt }) =>
        team === null ? [] : () => change({ template, team, player: player ?? undefined, name }, createdAt),
    );
    while (changes.length > 0) await Promise.all(changes.splice(0, CHANGE_BATCH_SIZE).map((run) => run()));
  }
}
