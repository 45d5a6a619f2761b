import { Injectable } from '@nestjs/common';
import {
  byArrival,
  type ChallengeInstance,
  type ChallengeTemplate,
  claimableFor,
  isOutdated,
  isSpare,
  isStarting,
  lineOf,
  positionIn,
  requestedAt,
  type ViewContext,
} from '@kimo/api';
import { type Collection, INSTANCES } from '@kimo/kube';
import { Watches } from '@kimo/service';
import { ledgerName } from './ledger';
import { Pace } from './pace';

/** The instance cache, with the look-ups that admission and queueing need. */
@Injectable()
export class Instances {
  readonly all: Collection<ChallengeInstance>;
  readonly pace: Pace = new Pace();
  /** By line and name. Sorting once for each change keeps a long queue from costing its square. */
  private readonly positions = new Map<string, ReadonlyMap<string, number>>();

  constructor(watches: Watches) {
    this.all = watches.watch(INSTANCES, {
      indexes: {
        template: ({ spec }) => spec.templateRef,
        team: ({ spec }) => spec.team,
        teamless: (instance) => (instance.spec.team === undefined && !isSpare(instance) ? '' : undefined),
        claimable: claimableFor,
        starting: (instance) => (isStarting(instance) ? (isSpare(instance) ? 'spare' : 'player') : undefined),
        line: lineOf,
        ledger: (instance) => (isSpare(instance) ? undefined : ledgerName(instance.spec)),
      },
    });
    this.all.onChange((instance, { before }) => {
      if (instance.spec.team !== undefined && before?.spec.team === undefined)
        this.pace.note(requestedAt(instance), Date.now());
      for (const state of [instance, before]) this.positions.delete((state && lineOf(state)) ?? '');
    });
  }

  ofTemplate(template: string): ChallengeInstance[] {
    return this.all.find('template', template);
  }

  ofTeam(team: string): ChallengeInstance[] {
    return this.all.find('team', team);
  }

  shared(): ChallengeInstance[] {
    return this.all.find('teamless', '');
  }

  claimable(revision: string): ChallengeInstance[] {
    return this.all.find('claimable', revision);
  }

  starting(whose: 'spare' | 'player'): ChallengeInstance[] {
    return this.all.find('starting', whose);
  }

  inLine(line: string): ChallengeInstance[] {
    return this.all.find('line', line);
  }

  underLedger(ledger: string): ChallengeInstance[] {
    return this.all.find('ledger', ledger);
  }

  viewContext(instance: ChallengeInstance, template: ChallengeTemplate | undefined): ViewContext {
    const line = lineOf(instance);
    return {
      outdated: isOutdated(instance, template),
      queuePosition: line ? this.position(line, instance) : undefined,
    };
  }

  private position(line: string, instance: ChallengeInstance): number {
    const positions =
      this.positions.get(line) ??
      new Map(
        this.inLine(line)
          .sort(byArrival)
          .map(({ metadata }, at) => [metadata.name, at + 1]),
      );
    this.positions.set(line, positions);
    return positions.get(instance.metadata.name) ?? positionIn(this.inLine(line), instance);
  }
}
