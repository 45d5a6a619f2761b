import { setTimeout as delay } from 'node:timers/promises';
import type { World } from '@kimo/testing';
import { check } from './checker/check';
import type { Arrival, Finding, Rules, RunRecord } from './checker/record';
import { checkRemnants } from './checker/remnants';
import { FLAG_SECRET, inventory } from './inventory';
import { Observer } from './observer';
import { Player, type Transcript } from './player';

/** The default of KIMO_MAX_INSTANCES_PER_TEAM. */
export const QUOTA = 3;
// After the API server restarts, Kubernetes' own controllers can take a minute to watch again.
const SETTLE_MS = 150_000;

export interface Verdict {
  readonly findings: Finding[];
  readonly record: RunRecord;
}

/** What a scenario gives: what the checker found, and what was measured. */
export interface Report<Figures extends object = object> {
  readonly findings: readonly Finding[];
  readonly figures: Figures;
  readonly record?: RunRecord;
}

/** A stretch of use on templates of its own, written down from three sides for the checker. */
export class Trial {
  readonly transcript: Transcript = { exchanges: [], neverServed: [] };
  private readonly players = new Map<string, Player>();
  private readonly earlierDeliveries: number;

  private constructor(
    private readonly world: World,
    private readonly rules: Rules,
    readonly observer: Observer,
  ) {
    this.earlierDeliveries = world.webhook.deliveries.length;
  }

  /** Makes the templates, and waits until their pools are full. */
  static async begin(world: World, templates: Rules['templates'], ttl = '30m'): Promise<Trial> {
    const trial = new Trial(world, { quota: QUOTA, templates }, await Observer.start(world));
    if (!(await world.secrets.get(FLAG_SECRET))) await world.secret(FLAG_SECRET, 'flag{chaos}');
    await Promise.all(
      Object.entries(templates).map(([name, { cap, pool, perPlayer }]) =>
        world.template(name, {
          ttl,
          maxInstances: cap,
          instanceMode: perPlayer ? 'perPlayer' : 'perTeam',
          flagSecretRef: { name: FLAG_SECRET },
          flagMode: 'perInstance',
          container: { flag: { env: 'FLAG' } },
          ...(pool && { pool: { size: pool } }),
        }),
      ),
    );
    const unready = await settled(async () =>
      checkRemnants({ rules: trial.rules, remnants: await inventory(world), neverServed: [] }),
    );
    if (unready.length > 0) throw new Error(`The cluster is not ready for a trial: ${unready[0]?.detail}`);
    return trial;
  }

  player(team: string, member = 1): Player {
    const caller = { team, player: `${team}-${member}` };
    const player = this.players.get(caller.player) ?? new Player(this.world, caller, this.transcript);
    this.players.set(caller.player, player);
    return player;
  }

  /** Waits for what is under way to finish, judges the whole, and clears the cluster for the next trial. */
  async end(settleMs: number = SETTLE_MS): Promise<Verdict> {
    const { world } = this;
    let record = await this.record();
    const findings = await settled(async () => check((record = await this.record())), settleMs);
    this.observer.stop();
    for (const template of await world.templates.list()) await world.templates.delete(template);
    const rules = { quota: QUOTA, templates: {} };
    const left = await settled(async () => checkRemnants({ rules, remnants: await inventory(world), neverServed: [] }));
    return { findings: [...findings, ...left], record };
  }

  private async record(): Promise<RunRecord> {
    const remnants = await inventory(this.world);
    const arrivals = this.world.webhook.deliveries
      .slice(this.earlierDeliveries)
      .map(({ event: { subject, type, time, data }, outcome }): Arrival => ({
        instance: subject,
        sequence: data.sequence,
        kind: type.replace('io.kimo.instance.', ''),
        time,
        team: data.team,
        accepted: outcome === 204,
      }));
    return { rules: this.rules, changes: [...this.observer.changes], ...this.transcript, arrivals, remnants };
  }
}

/** Looks until nothing is wrong that time could still mend, or until the time is up. */
async function settled(look: () => Promise<Finding[]>, timeoutMs = SETTLE_MS): Promise<Finding[]> {
  const mayMend = ({ breach }: Finding): boolean => ['lost event', 'orphan', 'stuck'].includes(breach);
  for (const deadline = Date.now() + timeoutMs; ; await delay(400)) {
    const findings = await look();
    if (!findings.some(mayMend) || Date.now() > deadline) return findings;
  }
}
