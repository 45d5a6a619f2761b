import { type Check, check, type Status } from './check';

/** How often a pod's tries at one target got through, how often not, and where it really connected to. */
export type Tally = (target: string) => { reached: number; blocked: number; address?: string };

export function tallyOf(log: string): Tally {
  const tries = [...log.matchAll(/^(\w+) (reached|blocked)(.*)\n/gm)];
  return (target) => {
    const own = tries.filter(([, name]) => name === target);
    const reached = own.filter(([, , result]) => result === 'reached').length;
    return { reached, blocked: own.length - reached, address: own[0]?.[3] };
  };
}

interface Rule {
  readonly name: string;
  readonly target: string;
  /** Who must be stopped. The other pod is the control, and must get through. */
  readonly stopped: 'fenced' | 'unfenced';
  /** Completes "can reach ...". */
  readonly place: string;
  readonly severity: Status;
  /** A cluster may shield its nodes and its API from every pod, and then no control can succeed. */
  readonly unproven: Status;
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
    unproven: 'fail',
    advice: UNENFORCED,
  },
  {
    name: 'fence-api',
    target: 'api',
    stopped: 'fenced',
    place: 'the Kubernetes API',
    severity: 'fail',
    unproven: 'warn',
    advice: UNENFORCED,
  },
  {
    name: 'fence-ports',
    target: 'companion',
    stopped: 'unfenced',
    place: "an instance's unexposed port",
    severity: 'fail',
    unproven: 'fail',
    advice: UNENFORCED,
  },
  {
    name: 'fence-node',
    target: 'node',
    stopped: 'fenced',
    place: 'its own node',
    severity: 'warn',
    unproven: 'warn',
    advice: "many network plugins always allow that, so firewall the nodes' ports from pods",
  },
];

/** One blocked try could be a lost packet. */
const ENOUGH_TRIES = 2;

type Tallies = Record<Rule['stopped'], Tally>;

/** The control got through, and to the same address. An instance's own pod reaches a companion by name instead. */
function hasControl({ target, stopped }: Rule, { fenced, unfenced }: Tallies): boolean {
  if (stopped === 'unfenced') return fenced(target).reached > 0;
  return unfenced(target).reached > 0 && unfenced(target).address === fenced(target).address;
}

export function isSettled(tallies: Tallies): boolean {
  return RULES.every((rule) => {
    const { reached, blocked } = tallies[rule.stopped](rule.target);
    return reached > 0 || (blocked >= ENOUGH_TRIES && hasControl(rule, tallies));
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
    if (!hasControl(rule, tallies))
      return check(
        name,
        rule.unproven,
        `not proven: ${who[stopped]} did not reach ${place}, but nor did ${control} at that address`,
      );
    return check(name, 'pass', `${who[stopped]} cannot reach ${place}, and ${control} can`);
  });
}
