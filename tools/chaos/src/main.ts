import { randomInt } from 'node:crypto';
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { type Stack, type StackSettings, startStack } from '@kimo/stack';
import { scratchDir, WebhookReceiver, World } from '@kimo/testing';
import { type RunRecord, VIOLATIONS } from './checker/record';
import { type GuardName, GUARDS, restartWithoutGuard } from './guards';
import { ADDRESS_REUSE_STACK } from './scenarios/address-reuse';
import { SCENARIOS } from './scenarios/catalogue';
import { CHAOS_STACK } from './stack-settings';

interface Options {
  readonly seed: number;
  readonly lifetimes: number;
  readonly faults: number;
  readonly without?: GuardName;
}

const log = (line: string): void => console.error(`${new Date().toISOString().slice(11, 19)} ${line}`);

function parseWholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function saveEvidence(stack: Stack, record?: RunRecord): void {
  const dir = mkdtempSync(join(tmpdir(), 'kimo-chaos-'));
  for (const part of ['log', 'cluster/log', 'nats/log']) cpSync(join(stack.dir, part), dir, { recursive: true });
  if (record) writeFileSync(join(dir, 'record.json'), JSON.stringify(record));
  console.log(`The evidence is in ${dir}`);
}

/** Runs one scenario, prints its report, and returns whether it passed. */
async function runScenario(name: string, world: World, options: Options): Promise<boolean> {
  const crashes: string[] = [];
  for (const replica of world.stack.replicas()) replica.onCrash = () => crashes.push(`${replica.name} crashed`);
  const began = Date.now();
  const report = await SCENARIOS[name]?.(world, { ...options, log });
  if (!report) throw new Error(`There is no scenario ${name}.`);
  const { figures, findings, missed, record } = report;

  const rows: [string, unknown][] = [
    ...Object.entries(figures),
    ...VIOLATIONS.map((violation): [string, number] => [
      violation,
      findings.filter((each) => each.violation === violation).length,
    ]),
    ['crashes', crashes.length],
    ['seconds', Math.round((Date.now() - began) / 1_000)],
    ['load average', loadavg().map((load) => Math.round(load * 10) / 10)],
  ];
  const failures = [
    ...crashes,
    ...missed.map((target) => `missed: ${target}`),
    ...findings.slice(0, 30).map(({ violation, detail }) => `${violation}: ${detail}`),
  ];
  console.log(`\n${name}, seed ${options.seed}: ${failures.length > 0 ? 'FAILED' : 'passed'}`);
  for (const [label, value] of rows) console.log(`  ${label.padEnd(26)}${JSON.stringify(value)}`);
  for (const failure of failures) console.log(failure);
  if (failures.length > 0) saveEvidence(world.stack, record);
  return failures.length === 0;
}

async function runOnStack(
  names: readonly string[],
  settings: Omit<StackSettings, 'dir'>,
  nodes: 'real' | 'simulated',
  options: Options,
): Promise<void> {
  if (names.length === 0) return;
  const webhook = await WebhookReceiver.start();
  const env = { ...settings.env, KIMO_WEBHOOK_URL: webhook.url, KIMO_WEBHOOK_SECRET: webhook.secret };
  const stack = await startStack({ ...settings, nodes, dir: scratchDir(), env, onProgress: log });
  try {
    if (options.without) await restartWithoutGuard(stack, options.without);
    const world = new World(() => ({ stack, webhook }));
    for (const name of names) if (!(await runScenario(name, world, options))) process.exitCode = 1;
  } catch (error) {
    saveEvidence(stack);
    throw error;
  } finally {
    await stack.stop();
  }
}

async function runScenarios(names: string[], options: Options): Promise<void> {
  log(`Seed ${options.seed}`);
  const needsRealPods = (name: string): boolean => name === 'address-reuse';
  await runOnStack(
    names.filter((name) => !needsRealPods(name)),
    CHAOS_STACK,
    'simulated',
    options,
  );
  await runOnStack(names.filter(needsRealPods), ADDRESS_REUSE_STACK, 'real', options);
}

new Command('npm run chaos --')
  .description('Runs KIMO, breaks it, and checks that it kept its promises.')
  .addArgument(new Argument('[scenarios...]', 'what to run').choices(Object.keys(SCENARIOS)).default(['soak']))
  .option('--seed <number>', 'decides the faults and what each player tries', parseWholeNumber, randomInt(1e9))
  .option('--lifetimes <number>', 'instances that soak and address-reuse start, at least', parseWholeNumber, 400)
  .option('--faults <number>', 'faults that the soak injects', parseWholeNumber, 20)
  .addOption(new Option('--without <guard>', 'take a guard out, to see the checker fail').choices(Object.keys(GUARDS)))
  .action(runScenarios)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  })
  // The exit is forced, because players may still be retrying after a failure.
  .finally(() => process.exit());
