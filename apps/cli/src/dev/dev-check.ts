import type { ChallengeTemplate } from '@kimo/crd';
import { currentCheckOf } from '@kimo/domain';
import { formatCheckOutput } from '../check/format-check-output';
import { checkNow, type FinishedCheck, waitForCheck } from '../check/wait-for-check';
import { printMessage } from '../command-line/output';
import type { GatewayClient } from '../gateway/gateway-client';
import type { TemplateManifest } from '../import/challenge';

/** With `gate`, the author would get the last revision that passed, and not the one that needs debugging. */
export function withoutGate(template: TemplateManifest): TemplateManifest {
  const { check } = template.spec;
  return check?.gate ? { ...template, spec: { ...template.spec, check: { ...check, gate: false } } } : template;
}

/** Runs the template's solver, if it has one, and prints the result. `applied` is the template just after its edit. */
export async function runSolver(
  admin: GatewayClient,
  applied: ChallengeTemplate,
  signal: AbortSignal,
): Promise<FinishedCheck | undefined> {
  if (!applied.spec.check) return undefined;
  const { name } = applied.metadata;
  printMessage('Running the solver against an instance of its own.');
  // A changed challenge or solver is checked without a request.
  const check = await (currentCheckOf(applied)
    ? checkNow(admin, name, signal)
    : waitForCheck(admin, name, signal, ({ finishedAt }) => finishedAt !== applied.status?.check?.finishedAt));
  const verdict = { Passed: 'The check passed.', Failed: 'The check failed.', Error: 'The solver could not be run.' };
  printMessage(`${verdict[check.result]} ${check.message}`);
  if (check.result !== 'Passed') for (const line of formatCheckOutput(check)) printMessage(line);
  return check;
}
