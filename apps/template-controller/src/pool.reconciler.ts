import { Injectable } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import { type ChallengeInstance, isAlwaysOn, isSpare, newInstance, requestedAt, WAITS } from '@kimo/api';
import { Catalog, earliest, Loops, type WakeAt } from '@kimo/controller';
import { planAlwaysOn, planSpares, type Situation } from './pool-plan';

/** Refills stay slow until no player has asked for an instance for this long. */
const RUSH_MS = 2_000;
// A pass reads every instance of its template, so a burst of changes shares one.
const BATCH_MS = 100;
const REMOVALS_AT_ONCE = 20;

/** Keeps the instances that nobody asked for: a template's spares, or its always-on one. */
@Injectable()
export class PoolReconciler {
  private lastStartAt = 0;

  constructor(
    loops: Loops,
    private readonly catalog: Catalog,
    private readonly instances: Instances,
  ) {
    const { templates } = catalog;
    const pooled = (): string[] =>
      templates.list().flatMap(({ metadata, spec }) => (spec.pool?.size || isAlwaysOn(spec) ? [metadata.name] : []));
    const loop = loops.add({
      name: 'pool',
      keys: () => new Set([...pooled(), ...instances.all.list().map(({ spec }) => spec.templateRef)]),
      reconcile: (name) => this.reconcile(name),
    });
    const soon = (name: string): void => loop.enqueueAt(name, Date.now() + BATCH_MS);
    templates.onChange(({ metadata }) => loop.enqueue(metadata.name));
    catalog.onScheduleChange((name) => loop.enqueue(name));
    instances.all.onChange((instance, { before }) => {
      const { team, templateRef } = instance.spec;
      if (team !== undefined)
        this.lastStartAt = Math.max(this.lastStartAt, Math.min(Date.now(), requestedAt(instance)));
      if (waitsForCluster(instance) || waitsForCluster(before)) pooled().forEach(soon);
      else if (team === undefined || templates.get(templateRef)?.spec.pool?.size) soon(templateRef);
    });
  }

  private async reconcile(name: string): Promise<WakeAt> {
    const now = Date.now();
    const situation = this.situation(name, now);
    const { template } = situation;
    const { all } = this.instances;
    const [spares, alwaysOn] = [planSpares(situation), planAlwaysOn(situation)];
    // Version-checked, so a spare that was claimed meanwhile stays with its owner.
    const removals = [...spares.remove, ...alwaysOn.remove]
      .slice(0, REMOVALS_AT_ONCE)
      .map((instance) => all.delete(instance, { ifUnchanged: true }));
    // Each creation shows in the cache at once, so the next pass cannot repeat it.
    const kinds = [...Array<boolean>(spares.create).fill(true), ...Array<boolean>(alwaysOn.create).fill(false)];
    const creations = template ? kinds.map((spare) => all.create(newInstance(template, {}, { now, spare }))) : [];
    for (const result of await Promise.allSettled([...removals, ...creations]))
      if (result.status === 'rejected') throw result.reason;
    const calmAt = situation.playersStarting ? this.lastStartAt + RUSH_MS : undefined;
    return earliest(spares.wakeAt, alwaysOn.wakeAt, calmAt, this.catalog.nextChange(name, now));
  }

  private situation(name: string, now: number): Situation {
    const template = this.catalog.templates.get(name);
    const queued = [WAITS.quota, WAITS.port].flatMap((line) => this.instances.inLine(line));
    return {
      template: template?.metadata.deletionTimestamp ? undefined : template,
      instances: this.instances.ofTemplate(name),
      availability: this.catalog.availability(name, now),
      playersStarting: now < this.lastStartAt + RUSH_MS,
      playersQueued: queued.filter((instance) => !isSpare(instance)).length,
      now,
    };
  }
}

function waitsForCluster(instance: ChallengeInstance | undefined): boolean {
  return instance?.status?.reason === WAITS.quota || instance?.status?.reason === WAITS.port;
}
