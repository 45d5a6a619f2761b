import { setMaxListeners } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { AdminTemplateView } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import type { Command } from 'commander';
import { builderOption } from '../build/find-builder';
import { CliError, EXIT_CODES } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { collectRepeated, integerParser, type JsonOption, jsonOption } from '../command-line/options';
import { printJson } from '../command-line/output';
import { DevClusterProvider } from '../dev/dev-cluster-provider';
import { allowOption } from '../dev/parse-allow-option';
import { adminTokenOption, createGatewayClient, type GatewayOptions, urlOption } from '../gateway/gateway-options';
import { findAllChallengeFolders } from '../import/find-challenges';
import { importPaths, type PathMessage } from '../import/import-tree';
import { DEV_AND_DEPLOY_OPTIONS } from '../import/options';
import { FolderTester, type FolderTestOptions } from './folder-tester';
import { renderJunitReport } from './junit-report';
import { JAIL_EXCEPTIONS } from './least-exceptions';
import { printTestReports } from './print-test-reports';
import { runTests } from './run-tests';
import { isFailure, type TestReport, type TestResult } from './test-result';
import { testTemplate } from './test-template';

interface Options extends JsonOption, GatewayOptions, FolderTestOptions {
  readonly template?: string[];
  readonly junit?: string;
  readonly jobs: number;
  readonly allow?: string[];
}

async function testTemplates(names: readonly string[], options: Options, stop: AbortController): Promise<TestReport[]> {
  const admin = createGatewayClient(options.url, options.adminToken);
  const { items } = await admin.request<{ items: AdminTemplateView[] }>('GET', '/admin/templates');
  const tests = [...new Set(names)].map((name) => {
    const template = items.find((each) => each.name === name);
    if (!template) throw new CliError('usage', `${admin.url} has no template named ${name}.`, 'not_found');
    return { name, folder: null, run: () => testTemplate(admin, template, stop.signal) };
  });
  return runTests(tests, options.jobs, stop);
}

function reportsOfPaths(paths: readonly PathMessage[], result: TestResult): TestReport[] {
  return paths.map(({ path, message }) => ({ name: null, folder: path, result, message, durationMs: 0 }));
}

async function testFolders(roots: readonly string[], options: Options, stop: AbortController): Promise<TestReport[]> {
  const folders = findAllChallengeFolders(roots);
  if (folders.length === 0) throw new CliError('usage', `There is no challenge in ${roots.join(', ')}.`);
  const { challenges, skipped, errors } = await importPaths(folders, DEV_AND_DEPLOY_OPTIONS);
  const { allow = [], tighten } = options;
  const { signal } = stop;
  // These are less than privileged, and --tighten tries them in its place.
  const narrower = tighten && allow.includes('privileged') ? JAIL_EXCEPTIONS : [];
  const clusterOptions = { command: 'test', allow: [...allow, ...narrower], detach: false, signal } as const;
  const clusters = new DevClusterProvider(process.env, clusterOptions);
  const tester = new FolderTester(clusters, options, signal);
  const tests = challenges.map((draft) => ({
    name: draft.template.metadata.name,
    folder: draft.folder,
    run: () => tester.test(draft),
  }));
  const tested = await runTests(tests, options.jobs, stop).finally(() => clusters.close());
  const reports = [...tested, ...reportsOfPaths(errors, 'error'), ...reportsOfPaths(skipped, 'skipped')];
  return reports.toSorted((a, b) => (a.folder ?? '').localeCompare(b.folder ?? ''));
}

async function writeJunitFile(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new CliError('usage', `cannot write ${file}: ${errorMessage(error)}`);
  }
}

async function test(roots: string[], options: Options): Promise<void> {
  const { template: templates, junit } = options;
  if (templates && (roots.length > 0 || options.tighten))
    throw new CliError(
      'usage',
      '--template tests a template as it is applied, so it takes no folder and no --tighten.',
    );
  // A path that cannot be written is refused before the tests, and an earlier run's report cannot pass for this one.
  if (junit) await writeJunitFile(junit, '');
  const stop = new AbortController();
  // Every test that is running listens to this signal.
  setMaxListeners(0, stop.signal);
  createInterruptSignal().addEventListener('abort', () => stop.abort(new CliError('interrupted', 'Interrupted.')));
  const reports = await (templates
    ? testTemplates(templates, options, stop)
    : testFolders(roots.length > 0 ? roots : ['.'], options, stop));
  if (junit) await writeJunitFile(junit, renderJunitReport(reports));
  if (options.json) printJson({ challenges: reports });
  else printTestReports(reports);
  if (reports.some(isFailure)) process.exitCode = EXIT_CODES.failed;
}

export function addTestCommand(program: Command): void {
  program
    .command('test')
    .description("run each challenge's solver against a fresh instance")
    .argument('[folder...]', 'folders with one challenge or many (default: the current folder)')
    .option('--template <name>', 'test a template of the KIMO at --url instead; may be repeated', collectRepeated)
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--tighten', 'find the least exceptions with which each solver still wins')
    .option('--jobs <number>', 'how many challenges are tested at once', integerParser(1, 64), 4)
    .addOption(allowOption())
    .addOption(builderOption())
    .addOption(urlOption())
    .addOption(adminTokenOption())
    .addOption(jsonOption())
    .action(test);
}
