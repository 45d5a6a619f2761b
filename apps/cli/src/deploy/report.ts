import { UNLISTED_SET_NAME } from '@kimo/domain';
import { displayPath } from '../command-line/display-path';
import { formatCount, formatTable, printMessage, printResult } from '../command-line/output';
import type { ApplyResult } from './deploy-target';

export interface ChallengeReport {
  /** Null if the folder could not be imported, or has nothing to host. */
  readonly name: string | null;
  readonly folder: string;
  readonly result: ApplyResult | 'skipped' | 'failed';
  readonly message?: string;
  readonly imagesBuilt?: number;
  readonly hidden?: boolean;
  readonly rounds?: readonly string[];
  readonly exceptions?: readonly string[];
}

export interface DeployReport {
  readonly dryRun: boolean;
  readonly challenges: readonly ChallengeReport[];
  readonly sets: readonly { readonly name: string; readonly result: ApplyResult }[];
  /** Such as `ChallengeTemplate/web`. */
  readonly pruned: readonly string[];
  /** The templates that came from the given folders and are no longer in them, which --prune would remove. */
  readonly leftovers: readonly string[];
  /** The templates that their last round dropped, and that the set `kimo-unlisted` keeps closed. */
  readonly keptClosed: readonly string[];
  /** The entries of the folders' sets that name neither a challenge of this run nor a stored template. */
  readonly unknownInSets: readonly { readonly set: string; readonly challenge: string }[];
  /** The challenges that are not hidden, and that no round lists. */
  readonly inNoRound: readonly string[];
  /** The challenges that players get only once their check has passed. The command does not wait for that. */
  readonly gated: readonly string[];
  /** What KIMO_ALLOWED_EXCEPTIONS must list. */
  readonly exceptions: readonly string[];
}

function tableRowOf({ name, folder, result, message, imagesBuilt, hidden, rounds }: ChallengeReport): string[] {
  const detail =
    message?.split('\n')[0]?.replace(/ Its last lines:$/, '') ??
    (imagesBuilt ? `${formatCount(imagesBuilt, 'new image')}` : '');
  return [name ?? '-', displayPath(folder), result, hidden ? '(hidden)' : rounds?.join(',') || '-', detail];
}

export function printDeployReport(report: DeployReport): void {
  const { dryRun, challenges, sets, pruned, leftovers, keptClosed, unknownInSets, inNoRound, exceptions } = report;
  printResult(formatTable([['CHALLENGE', 'FOLDER', 'RESULT', 'ROUNDS', 'DETAIL'], ...challenges.map(tableRowOf)]));
  for (const { name, result } of sets) printResult(`ChallengeSet/${name} ${result}`);
  for (const id of pruned) printResult(`${id} pruned`);
  for (const { set, challenge } of unknownInSets)
    printMessage(
      `Warning: the ChallengeSet ${set} lists ${challenge}, but no challenge or stored template has that name.`,
    );
  if (leftovers.length > 0)
    printMessage(
      `These templates are no longer in the folders: ${leftovers.join(', ')}. To remove them, pass --prune.`,
    );
  if (keptClosed.length > 0)
    printMessage(
      `No round lists ${keptClosed.join(', ')} any more. The set ${UNLISTED_SET_NAME} keeps such a template closed until a round lists it, it is deployed again, or --prune removes it.`,
    );
  if (inNoRound.length > 0)
    printMessage(
      `No round lists ${inNoRound.join(', ')}. Players can start such a challenge at once, unless the install sets KIMO_REQUIRE_SET.`,
    );
  if (report.gated.length > 0)
    printMessage(
      `Players get a new revision of ${report.gated.join(', ')} only once its check has passed. To wait for the results: kimo test ${report.gated.map((name) => `--template ${name}`).join(' ')}`,
    );
  if (exceptions.length > 0)
    printMessage(`The install must list these in KIMO_ALLOWED_EXCEPTIONS: ${exceptions.join(',')}`);
  if (dryRun) printMessage('This was a dry run. Nothing was built, pushed or changed.');
}
