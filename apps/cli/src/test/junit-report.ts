import { stripVTControlCharacters } from 'node:util';
import junit from 'junit-report-builder';
import { formatCheckOutput } from '../check/format-check-output';
import { displayPath } from '../command-line/display-path';
import { titleOf } from './print-test-reports';
import { isFailure, type TestReport } from './test-result';

/** Replaces the characters that XML cannot hold. The library would drop them, which could join a new `]]>`. */
function xmlText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
}

/** `]]>` would end a CDATA section. The library splits the section only at the first one, so this splits the others. */
function cdataText(text: string): string {
  let seen = 0;
  return xmlText(text).replaceAll(']]>', (end) => (seen++ === 0 ? end : ']]]]><![CDATA[>'));
}

/** One test case for each challenge. A challenge that no solver has checked counts as skipped, and never as passed. */
export function renderJunitReport(reports: readonly TestReport[]): string {
  const builder = junit.newBuilder();
  const suite = builder.testSuite().name('kimo test');
  for (const report of reports) {
    const { result, message, folder, durationMs, output } = report;
    const testCase = suite
      .testCase()
      .name(xmlText(titleOf(report)))
      .className(xmlText(folder ? displayPath(folder) : 'templates'))
      .time(durationMs / 1_000);
    const details = cdataText([message, ...formatCheckOutput(report)].join('\n'));
    if (result === 'failed') testCase.failure(xmlText(message)).stacktrace(details);
    else if (result === 'error') testCase.error(xmlText(message), undefined, details);
    else if (result !== 'passed') testCase.skipped();
    if (!isFailure(report)) testCase.standardOutput(cdataText(output || message));
  }
  return builder.build();
}
