import { withRouterOnlyStack, type World } from '@kimo/testing';
import { QUOTA, type ScenarioReport } from '../scenario-run';
import { addressReuse } from './address-reuse';
import { garbage } from './garbage';
import { loopbackAddressReuse } from './loopback-address-reuse';
import { natsOutage } from './nats-outage';
import { startsAboveCap, parallelStarts } from './races';
import { soak, type SoakOptions } from './soak';
import { takeover } from './takeover';

/** `missed` names the targets that the figures fall short of. */
type Scenario = (world: World, options: SoakOptions) => Promise<ScenarioReport & { missed: string[] }>;

function withTargets<Figures extends object>(
  run: (world: World, options: SoakOptions) => Promise<ScenarioReport<Figures>>,
  targets: Record<string, (figures: Figures) => boolean> = {},
): Scenario {
  return async (world, options) => {
    const report = await run(world, options);
    return { ...report, missed: Object.keys(targets).filter((target) => !targets[target]?.(report.figures)) };
  };
}

export const SCENARIOS: Readonly<Record<string, Scenario>> = {
  soak: withTargets(soak),
  'parallel-starts': withTargets((world) => parallelStarts(world, { templates: 1, starts: 20, rounds: 10 }), {
    'one instance, given to every caller': ({ instancesByRound, refusedByRound }) =>
      instancesByRound.every((count) => count === 1) && refusedByRound.every((count) => count === 0),
  }),
  quota: withTargets((world) => parallelStarts(world, { templates: 10, starts: 10, rounds: 10 }), {
    'exactly the quota': ({ instancesByRound }) => instancesByRound.every((count) => count === QUOTA),
  }),
  cap: withTargets((world) => startsAboveCap(world, { teams: 50, cap: 5 }), {
    'every team is served': ({ served }) => served === 50,
  }),
  'nats-outage': withTargets((world) => natsOutage(world, { instances: 20, ttlSeconds: 30, downMs: 60_000 }), {
    'all 20 expire during the outage, and are told of after it': ({ endedDuringOutage, expiredEventsAfterwards }) =>
      endedDuringOutage === 20 && expiredEventsAfterwards === 20,
    'workloads go within 5 s of their expiry': ({ slowestRemovalMs }) => slowestRemovalMs <= 5_000,
  }),
  garbage: withTargets((world, { seed }) => garbage(world, { requests: 30_000, seed }), {
    // The heap first grows to its working size, and the cache of refused tokens fills.
    'memory grows by at most a tenth after the first 12,000': ({ gateway, adapter }) =>
      [gateway, adapter].every(
        ({ residentMib }) => (residentMib.at(-1) ?? NaN) <= 1.1 * Math.max(...residentMib.slice(0, 3)),
      ),
  }),
  'address-reuse': withTargets(addressReuse, {
    "no connection reaches another team's pod": ({ reachedAnotherPod }) => reachedAnotherPod === 0,
    'every address is reused': ({ reusedAddresses, lifetimes }) => reusedAddresses === lifetimes,
  }),
  'loopback-address-reuse': withTargets(
    () => withRouterOnlyStack((world) => loopbackAddressReuse(world, { waves: 40, addresses: 50 })),
    {
      "no connection reaches another team's pod": ({ misrouted }) => misrouted === 0,
    },
  ),
  takeover: withTargets((world) => takeover(world, { instances: 150, rounds: 3 }), {
    'each replica has between a fifth and a half': ({ instancesByReplica }) =>
      instancesByReplica.every((count) => count >= 30 && count <= 75),
    'takeover within 15 s of SIGKILL': ({ afterSigkillMs }) => Math.max(...afterSigkillMs) <= 15_000,
    'takeover within 1 s of SIGTERM': ({ afterSigtermMs }) => Math.max(...afterSigtermMs) <= 1_000,
  }),
};
