import { setTimeout as delay } from 'node:timers/promises';
import { KeyedMutex } from '@kimo/service';
import type { World } from '@kimo/testing';
import type { RunRecord } from '../checker/record';
import { dealFaults } from '../faults';
import { Random } from '../random';
import { type Report, Trial } from '../trial';

export interface SoakOptions {
  readonly seed: number;
  readonly lifetimes: number;
  readonly faults: number;
  /** The default outlasts a replica's Lease, the wait for an acknowledgement and the deadline of a delivery. */
  readonly longestFaultMs?: number;
  /** How many players act at once. */
  readonly crowd?: number;
  readonly ttl?: string;
  readonly settleMs?: number;
  readonly say?: (line: string) => void;
}

const TEMPLATES = {
  uncapped: {},
  capped: { cap: 5 },
  pooled: { pool: 4 },
  'pooled-capped': { pool: 2, cap: 5 },
  'per-player': { perPlayer: true },
};
const FAULTS_AT_ONCE = 3;

/** One try at an instance's whole life. `born` is called if the start made a new one. */
async function live(trial: Trial, teams: number, random: Random, born: () => void): Promise<void> {
  const player = trial.player(`team-${random.below(teams)}`, random.below(2));
  const template = random.pick(Object.keys(TEMPLATES));
  // A double click reaches both gateways at once.
  const clicks = Array.from({ length: random.chance(25) ? 2 : 1 }, () => player.start(template));
  const name = (await Promise.all(clicks)).find(({ status }) => status === 201)?.view?.name;
  if (!name) return delay(500);
  born();

  if (random.chance(15)) await delay(random.below(400));
  else if (await player.served(name)) {
    if (random.chance(35)) await player.extend(name);
    if (random.chance(25)) {
      await player.reset(name);
      if (random.chance(70)) await player.served(name);
    }
    if (random.chance(15)) return;
  }
  await player.stop(name);
}

function figuresOf({ exchanges, arrivals, changes }: RunRecord) {
  const taken = arrivals.filter(({ accepted }) => accepted);
  const events = [...new Map(taken.map((event) => [`${event.instance}/${event.sequence}`, event])).values()];
  const told = (kind: string): number => events.filter((event) => event.kind === kind).length;
  const spares = new Set(changes.flatMap((each) => (each.kind === 'instance' && !each.team ? [each.name] : [])));
  const started = exchanges.filter(({ status }) => status === 201);
  return {
    lifetimes: started.length,
    warmStarts: started.filter(({ name = '' }) => spares.has(name)).length,
    requests: exchanges.length,
    refusedForQuota: exchanges.filter(({ action, status }) => action === 'start' && status === 409).length,
    metAnOutage: exchanges.filter(({ status }) => status === 0 || status === 503).length,
    events: events.length,
    duplicates: taken.length - events.length,
    ...{ extended: told('extended'), reset: told('reset'), expired: told('expired'), deleted: told('deleted') },
    changesWatched: changes.length,
  };
}

export type SoakFigures = ReturnType<typeof figuresOf> & Record<'faults' | 'kindsOfFault' | 'watchesGone', number>;

/** Steady traffic, with the faults spread evenly over it. It goes on until both counts are reached. */
export async function soak(world: World, options: SoakOptions): Promise<Report<SoakFigures>> {
  const { lifetimes, faults, longestFaultMs = 14_000, crowd = 24, ttl = '15s', say } = options;
  const random = new Random(options.seed);
  const trial = await Trial.begin(world, TEMPLATES, ttl);
  const plan = dealFaults(faults, random.fork('faults'));
  const targets = new KeyedMutex();
  const progress = { born: 0, dealt: 0, mended: 0, broken: false };

  const play = async (own: Random): Promise<void> => {
    // Few enough teams that they often meet their quota.
    const teams = Math.ceil(crowd / 2);
    for (let turn = 0; !progress.broken && (progress.born < lifetimes || progress.mended < faults); turn++)
      await live(trial, teams, own.fork(turn), () => progress.born++);
  };

  const strike = async (): Promise<void> => {
    for (let at, fault; (fault = plan[(at = progress.dealt++)]); progress.mended++) {
      while (!progress.broken && progress.born < (lifetimes * (at + 0.5)) / faults) await delay(50);
      const [own, { name, target, inject }, label] = [random.fork(`fault ${at}`), fault, `fault ${at + 1}`];
      const forMs = own.below(longestFaultMs);
      await targets.run(target, () => {
        say?.(`${label} after ${progress.born} starts: ${name}, ${forMs} ms`);
        return inject(world, forMs, own);
      });
    }
  };

  await Promise.all([
    ...Array.from({ length: crowd }, (_, index) => play(random.fork(`player ${index}`))),
    ...Array.from({ length: FAULTS_AT_ONCE }, strike),
  ]).catch((error: unknown) => {
    progress.broken = true;
    trial.observer.stop();
    throw error;
  });

  say?.('Waiting for the last instances to end');
  const { findings, record } = await trial.end(options.settleMs);
  const kindsOfFault = new Set(plan.map(({ name }) => name)).size;
  const figures = { faults: progress.mended, kindsOfFault, ...figuresOf(record), watchesGone: trial.observer.gaps };
  return { findings, record, figures };
}
