import { Injectable } from '@nestjs/common';
import {
  type ChallengeInstance,
  type ChallengeTemplate,
  claimableFor,
  isOutdated,
  isSpare,
  lineOf,
  positionIn,
  type ViewContext,
} from '@kimo/api';
import { type Collection, INSTANCES } from '@kimo/kube';
import { Watches } from '@kimo/service';
import { ledgerName } from './ledger';

/** The instance cache, with the look-ups that admission and queueing need. */
@Injectable()
export class Instances {
  readonly all: Collection<ChallengeInstance>;

  constructor(watches: Watches) {
    this.all = watches.watch(INSTANCES, {
      indexes: {
        template: ({ spec }) => spec.templateRef,
        team: ({ spec }) => spec.team,
        teamless: (instance) => (instance.spec.team === undefined && !isSpare(instance) ? '' : undefined),
        claimable: claimableFor,
        line: lineOf,
        ledger: (instance) => (isSpare(instance) ? undefined : ledgerName(instance.spec)),
      },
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
      queuePosition: line ? positionIn(this.inLine(line), instance) : undefined,
    };
  }
}
