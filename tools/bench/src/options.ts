import { Command, InvalidArgumentError } from 'commander';

const SCENARIOS = [
  'start',
  'burst',
  'router-start',
  'router-burst',
  'router-traffic',
  'router-memory',
  'writes',
  'reads',
  'rush',
  'scale',
  'history',
] as const;
export type Scenario = (typeof SCENARIOS)[number];

const NUMERIC_OPTIONS = {
  samples: [15, 'timed starts of each kind, one at a time'],
  claims: [10, 'start: warm starts after each cold one'],
  burst: [50, 'burst: cold starts at once'],
  teams: [1_000, 'rush: teams at once, and the size of their pool'],
  rounds: [3, 'burst, reads, rush: turns that KIMO and the baseline each take'],
  seconds: [3, 'reads: the length of a turn'],
  small: [500, 'reads, scale: live instances to begin with'],
  large: [5_000, 'scale: live instances to grow to'],
  expiries: [300, 'scale: instances that expire steadily, and again in a wave'],
  expiryRate: [20, 'scale: how many expire each second of the wave'],
  kiloEvents: [1_000, 'history: thousands of events in the event log'],
} as const;

export type BenchOptions = Readonly<Record<keyof typeof NUMERIC_OPTIONS, number>> & {
  readonly only: readonly Scenario[];
  readonly out: string;
};

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 99999.');
  return Number(text);
}

function parseScenarios(text: string): Scenario[] {
  return text.split(',').map((name) => {
    const scenario = SCENARIOS.find((known) => known === name.trim());
    if (!scenario) throw new InvalidArgumentError(`"${name}" is not one of ${SCENARIOS.join(', ')}.`);
    return scenario;
  });
}

export function createBenchCommand(): Command {
  const command = new Command('npm run bench --')
    .description('Measure KIMO beside bare Kubernetes, on clusters of its own. Linux only; real pods need root.')
    .option('--only <names>', 'scenarios, with commas between', parseScenarios, [...SCENARIOS])
    .option('--out <file>', 'where the JSON goes', '.kimo/bench.json');
  for (const [name, [size, description]] of Object.entries(NUMERIC_OPTIONS))
    command.option(
      `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <n>`,
      description,
      parseCount,
      size,
    );
  return command;
}

export function parseOptions(command: Command, args: readonly string[]): BenchOptions {
  const options = command.parse(args, { from: 'user' }).opts<BenchOptions>();
  if (options.only.includes('scale')) {
    if (options.large <= options.small) command.error('error: --large must be more than --small.');
    if (2 * options.expiries > options.large) command.error('error: --expiries must be at most half of --large.');
  }
  return options;
}
