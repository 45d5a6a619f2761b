// `npm test` sets up, and runs the quick part of each tier. With --all it runs the static checks and every test.
// With --checks it adds the static checks. Any other arguments go to Jest, and choose from every test.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setUp, succeeds } from './set-up.mjs';

const CHECKS = ['lint', 'typecheck', 'crds:check'];

const onLinux = process.platform === 'linux';
// `quick` holds the patterns of the spec files that a plain `npm test` runs. Without it, the whole tier is quick.
const TIERS = [
  { name: 'unit', workers: availableParallelism() },
  // Each worker of these two tiers has a Kubernetes of its own, and waits for it about half of the time.
  {
    name: 'integration',
    workers: Math.min(availableParallelism() + 1, 4),
    quick: ['e2e/src/[^/]+$', 'e2e/src/(platforms|pools)/', 'libs/bus/', 'tools/upgrade/'],
    whyNot: !onLinux && 'the Kubernetes API server is released for Linux only',
  },
  {
    name: 'e2e',
    workers: Math.min(availableParallelism() + 1, 3),
    quick: ['main-job', 'pools/claim'],
    whyNot: !(onLinux && process.getuid() === 0) && 'real pods need Linux and root',
  },
];

const runsAll = process.argv.includes('--all');
const runsChecks = runsAll || process.argv.includes('--checks');
const jestArguments = process.argv.slice(2).filter((argument) => !['--all', '--checks'].includes(argument));

function runCheck(name) {
  const passed = succeeds('npm', ['run', name]);
  return { passed: Number(passed), failed: Number(!passed) };
}

function runTier({ name, workers, quick = [], whyNot }) {
  if (whyNot) return { passed: 0, failed: process.env.CI ? 1 : 0, note: `cannot run, as ${whyNot}` };
  const dir = mkdtempSync(join(tmpdir(), 'kimo-results-'));
  const file = join(dir, 'results.json');
  const options = [`--selectProjects=${name}`, `--maxWorkers=${workers}`, '--json', `--outputFile=${file}`];
  const filter = jestArguments.length > 0 ? ['--passWithNoTests', ...jestArguments] : runsAll ? [] : quick;
  const ok = succeeds('npx', ['jest', ...options, ...filter]);
  const results = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(dir, { recursive: true });
  const { numPassedTests = 0, numFailedTests = 0, numRuntimeErrorTestSuites = 0 } = results;
  return { passed: numPassedTests, failed: Math.max(numFailedTests + numRuntimeErrorTestSuites, ok ? 0 : 1) };
}

function timed(name, step) {
  const start = performance.now();
  return { name, ...step(), seconds: Math.round((performance.now() - start) / 1000) };
}

setUp();
const outcomes = [
  ...(runsChecks ? CHECKS : []).map((name) => timed(name, () => runCheck(name))),
  ...TIERS.map((tier) => timed(tier.name, () => runTier(tier))),
];
const total = (field) => outcomes.reduce((sum, outcome) => sum + outcome[field], 0);

console.log();
for (const { name, passed, failed, seconds, note } of outcomes) {
  console.log(`${name.padEnd(12)} ${note ?? `${failed > 0 ? `${failed} FAILED` : 'ok'} (${passed} in ${seconds} s)`}`);
}
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') > 0 || total('passed') === 0 ? 1 : 0;
