import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { notAfterFor, Unavailable } from '@kimo/backend';
import type { InstanceQuery, PlatformInstanceView, PlatformStart } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { hasStarted, isTerminal } from '@kimo/domain';
import { Clock, HealthChecks } from '@kimo/service';
import { ChallengeLookup } from '../../challenges/challenge-lookup.service';
import { FlagReader } from '../../challenges/flag-reader.service';
import { CtfdRules } from '../../ctfd-rules/ctfd-rules.service';
import { GatewayClient } from '../../gateway-client/gateway-client.service';
import { assertNotPerPlayer } from '../assert-not-per-player';
import { AlreadyExistsError } from './already-exists.error';
import { type Binding, lifetimeForAllTeams, lifetimeOfNewInstance, timeoutAsTtl } from './binding';
import { BindingStore } from './binding-store.service';
import type { InstanceKeyDto } from './chall-manager.dto';
import { type InstanceResponse, toInstanceResponse, toInstanceList, SHARED_SOURCE_ID } from './responses';

// The plugin gives up after 600 s. A template's startTimeout usually ends the wait long before.
const START_DEADLINE_MS = 570_000;
// The gateway responds as soon as the instance starts, so this interval only sets how soon a lack of capacity is seen.
const POLL_INTERVAL_MS = 500;
// The plugin caches what it reads for a minute, so a start or a reset that is nearly done is worth waiting for.
const READ_WAIT_MS = 3_000;

function throwInstanceNotFound(): never {
  throw new Refusal('not_found', 'Instance not found.');
}

/** A Pending instance without a reason is not blocked: no controller has reconciled it yet. */
function isBlocked({ phase, reason }: PlatformInstanceView): boolean {
  return (phase === 'Pending' && reason !== null) || (phase === 'Creating' && reason === 'Unschedulable');
}

function isPassing(error: unknown): boolean {
  return (
    error instanceof Refusal && ['backend_unavailable', 'cluster_unavailable', 'rate_limited'].includes(error.code)
  );
}

/** Implements Chall-Manager's instance API. That API knows only running instances, so any other is "not found". */
@Injectable()
export class ChallManagerInstancesService {
  constructor(
    private readonly bindings: BindingStore,
    private readonly challenges: ChallengeLookup,
    private readonly ctfdRules: CtfdRules,
    private readonly flagReader: FlagReader,
    private readonly gateway: GatewayClient,
    private readonly health: HealthChecks,
    private readonly clock: Clock,
  ) {}

  /** Waits for the final address and flag. The request occupies a CTFd worker meanwhile, so the start never queues. */
  async create(key: InstanceKeyDto, requestId: string): Promise<InstanceResponse> {
    const binding = await this.bindings.get(key.challengeId);
    const owner = { template: binding.scenario, team: key.sourceId };
    assertNotPerPlayer(this.challenges.findTemplate(binding.scenario));
    const terms = await this.termsOfLaunch(binding, key.sourceId);
    const giveUpAt = this.clock.now() + START_DEADLINE_MS;
    const { instance, created } = await this.gateway.startInstance({ ...owner, ...terms, queue: false }, requestId);
    if (!created && hasStarted(instance.phase)) throw new AlreadyExistsError('The instance');

    const query = { ...owner, name: instance.name };
    const latest = await this.waitForStart(query, instance, giveUpAt, requestId);
    if (latest && hasStarted(latest.phase)) return this.toResponseWithFlag(key, latest);
    if (!latest) throw new Refusal('instance_ended', 'The instance was stopped while it was starting.');
    const cause = latest.message ?? 'It took too long.';
    // A failed instance is kept so that its logs can be read. A shared instance does not belong to this team.
    if (created && !isTerminal(latest.phase) && latest.team !== null) await this.gateway.stopInstance(query, requestId);
    throw isBlocked(latest)
      ? new Refusal('no_capacity', `The instance cannot start now. ${cause}`)
      : new Refusal('internal_error', `The instance did not start. ${cause}`);
  }

  async get(key: InstanceKeyDto, requestId: string): Promise<InstanceResponse> {
    const instance = await this.gateway.findInstance(await this.toInstanceQuery(key), requestId, READ_WAIT_MS);
    return instance?.startedAt && !isTerminal(instance.phase)
      ? this.toResponseWithFlag(key, instance)
      : throwInstanceNotFound();
  }

  async listBySource(sourceId: string, requestId: string): Promise<InstanceResponse[]> {
    const bindings = await this.bindings.list();
    const owners = sourceId === SHARED_SOURCE_ID ? [sourceId, null] : [sourceId];
    const lists = await Promise.all(owners.map((team) => this.gateway.listInstances({ team }, requestId)));
    return bindings.flatMap((binding) => toInstanceList(binding, lists.flat()));
  }

  async renew(key: InstanceKeyDto, requestId: string): Promise<InstanceResponse> {
    const binding = await this.bindings.get(key.challengeId);
    const ttl = timeoutAsTtl(binding);
    if (!ttl) throw new Refusal('lifetime_exhausted', 'This challenge has no timeout, so it cannot be renewed.');
    return this.toResponseWithFlag(
      key,
      await this.gateway.extendInstance({ template: binding.scenario, team: key.sourceId, ttl }, requestId),
    );
  }

  async delete(key: InstanceKeyDto, requestId: string): Promise<void> {
    if (!(await this.gateway.stopInstance(await this.toInstanceQuery(key), requestId))) throwInstanceNotFound();
  }

  /** Only CTFd's admins can launch a challenge that all teams share, so CTFd's rules for players do not apply to it. */
  private async termsOfLaunch(binding: Binding, sourceId: string): Promise<Partial<PlatformStart>> {
    if (sourceId === SHARED_SOURCE_ID) return { ...lifetimeForAllTeams(binding, this.clock.now()), forAllTeams: true };
    const { ttl, notAfter } = lifetimeOfNewInstance(binding, this.clock.now());
    const { teamName, endsAt } = await this.ctfdRules.allowLaunch(sourceId, binding.id);
    return { ttl, teamName, notAfter: notAfterFor({ notAfter: endsAt }, notAfter) };
  }

  private async toInstanceQuery({ challengeId, sourceId }: InstanceKeyDto): Promise<InstanceQuery> {
    const { scenario } = await this.bindings.get(challengeId);
    assertNotPerPlayer(this.challenges.findTemplate(scenario));
    return { template: scenario, team: sourceId };
  }

  /** Polls until the instance has started, is terminal, is blocked or is gone, or until the deadline has passed. */
  private async waitForStart(
    query: InstanceQuery,
    initial: PlatformInstanceView,
    giveUpAt: number,
    requestId: string,
  ): Promise<PlatformInstanceView | undefined> {
    const isStarting = (next: PlatformInstanceView): boolean =>
      !hasStarted(next.phase) && !isTerminal(next.phase) && !isBlocked(next);
    let instance: PlatformInstanceView | undefined = initial;
    while (instance && isStarting(instance) && this.clock.now() < giveUpAt) {
      if (this.health.phase === 'stopping')
        throw new Unavailable('KIMO is restarting. The instance is still starting.');
      try {
        instance = await this.gateway.findInstance(query, requestId, POLL_INTERVAL_MS);
      } catch (error) {
        // The start goes on while the gateway restarts or NATS is away, so the wait does too.
        if (!isPassing(error)) throw error;
        await delay(POLL_INTERVAL_MS);
      }
    }
    return instance;
  }

  /** An instance has no flag of its own when the flag is built into the image, but the template may still name it. */
  private async toResponseWithFlag(key: InstanceKeyDto, instance: PlatformInstanceView): Promise<InstanceResponse> {
    const flag =
      (await this.flagReader.readInstanceFlag(instance.flagSecret)) ??
      (await this.flagReader.readStaticFlag(instance.template));
    return toInstanceResponse(key, instance, flag);
  }
}
