import { formatCheckOutput } from '../check/format-check-output';
import { displayPath } from '../command-line/display-path';
import { formatTable, printResult } from '../command-line/output';
import { isFailure, TEST_RESULTS, type TestReport, type TestResult } from './test-result';

export function formatResult(result: TestResult): string {
  return result === 'notChecked' ? 'not checked' : result;
}

export function titleOf({ name, folder }: Pick<TestReport, 'name' | 'folder'>): string {
  return name ?? displayPath(folder ?? '');
}

function failureLines(report: TestReport): string[] {
  if (!isFailure(report)) return [];
  return [`${titleOf(report)}: ${report.result}. ${report.message}`, ...formatCheckOutput(report), ''];
}

function tighteningLines(report: TestReport): string[] {
  if (!report.tightened) return [];
  const { before, after, kimoYaml, notAllowed } = report.tightened;
  const [title, asked] = [titleOf(report), before.join(', ')];
  const needed = after.length > 0 ? `only ${after.join(', ')}` : 'no exception';
  return [
    kimoYaml
      ? `${title} asks for ${asked}, and the solver wins with ${needed}. Merge this into its kimo.yaml:\n\n${kimoYaml}`
      : `${title} asks for ${asked}, and the solver won with nothing less.`,
    ...(notAllowed.length > 0
      ? [
          `Some narrower settings were not tried, because the cluster does not allow ${notAllowed.join(', ')}. A cluster that kimo test starts allows them.`,
        ]
      : []),
    '',
  ];
}

function tableRowOf({ name, folder, result, durationMs, message }: TestReport): string[] {
  const detail = message.split('\n')[0]?.replace(/ Its last lines:$/, '') ?? '';
  const time = `${Math.round(durationMs / 1_000)} s`;
  return [name ?? '-', folder ? displayPath(folder) : '-', formatResult(result), time, detail];
}

/** Prints what each failure left, what --tighten found, and then the table. */
export function printTestReports(reports: readonly TestReport[]): void {
  const counts = TEST_RESULTS.flatMap((result) => {
    const count = reports.filter((report) => report.result === result).length;
    const label = result === 'error' ? 'with an error' : formatResult(result);
    return count > 0 || result === 'passed' ? [`${count} ${label}`] : [];
  });
  const table = formatTable([['CHALLENGE', 'FOLDER', 'RESULT', 'TIME', 'DETAIL'], ...reports.map(tableRowOf)]);
  const lines = [
    ...reports.flatMap(failureLines),
    ...reports.flatMap(tighteningLines),
    table,
    '',
    `${counts.join(', ')}.`,
  ];
  printResult(lines.join('\n'));
}
