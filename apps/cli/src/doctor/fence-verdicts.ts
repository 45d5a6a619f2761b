import { type Check, check, type Status } from './check';

/** How often a pod's tries at one target got through, and how often not. */
export type Tally = (target: string) => { reached: number; blocked: number };

export function tallyOf(log: string): Tally {
  const lines = log.split('\n');
  const times = (wanted: string): number => lines.filter((line) => line === wanted).length;
  return (target) => ({ reached: times(`${target} reached`), blocked: times(`${target} blocked`) });
}

interface Rule {
  readonly name: string;
  readonly target: string;
  /** Who must be stopped. The other pod is the control, and must get through. */
  readonly stopped: 'fenced' | 'unfenced';
  /** Completes "can reach ...". */
  readonly place: string;
  readonly severity: Status;
  readonly advice: string;
}

const UNENFORCED = 'the network plugin does not enforce NetworkPolicy, or another policy opens the fence';
const RULES: readonly Rule[] = [
  {
    name: 'fence-instances',
    target: 'instance',
    stopped: 'fenced',
    place: "another instance's pod",
    severity: 'fail',
    advice: UNENFORCED,
  },
  {
    name: 'fence-api',
    target: 'api',
    stopped: 'fenced',
    place: 'the Kubernetes API',
    severity: 'fail',
    advice: UNENFORCED,
  },
  {
    name: 'fence-ports',
    target: 'companion',
    stopped: 'unfenced',
    place: "an instance's unexposed port",
    severity: 'fail',
    advice: UNENFORCED,
  },
  {
    name: 'fence-node',
    target: 'node',
    stopped: 'fenced',
    place: 'its own node',
    severity: 'warn',
    advice: "many network plugins always allow that, so firewall the nodes' ports from pods",
  },
];

/** One blocked try could be a lost packet. */
export const ENOUGH_TRIES = 2;

type Tallies = Record<Rule['stopped'], Tally>;

const controlOf = ({ stopped }: Rule): Rule['stopped'] => (stopped === 'fenced' ? 'unfenced' : 'fenced');

export function isSettled(tallies: Tallies): boolean {
  return RULES.every((rule) => {
    const { reached, blocked } = tallies[rule.stopped](rule.target);
    return reached > 0 || (blocked >= ENOUGH_TRIES && tallies[controlOf(rule)](rule.target).reached > 0);
  });
}

/** A blocked connection proves something only if the same one succeeds where no rule forbids it. */
export function fenceVerdicts(tallies: Tallies): Check[] {
  return RULES.map((rule) => {
    const { name, target, stopped, place, severity, advice } = rule;
    const who = { fenced: 'a challenge pod', unfenced: 'an unfenced pod' };
    const control = stopped === 'fenced' ? who.unfenced : "the instance's own pod";
    const { reached, blocked } = tallies[stopped](target);
    if (reached > 0) {
      const when = blocked > 0 ? ` (in ${reached} of ${reached + blocked} tries)` : '';
      return check(name, severity, `${who[stopped]} can reach ${place}${when}: ${advice}`);
    }
    if (blocked < ENOUGH_TRIES)
      return check(name, severity, `not proven: ${who[stopped]} logged too few tries at ${place}`);
    if (tallies[controlOf(rule)](target).reached === 0)
      return check(
        name,
        stopped === 'unfenced' || target === 'instance' ? severity : 'warn',
        `not proven: ${who[stopped]} cannot reach ${place}, but nor can ${control}`,
      );
    return check(name, 'pass', `${who[stopped]} cannot reach ${place}, and ${control} can`);
  });
}
