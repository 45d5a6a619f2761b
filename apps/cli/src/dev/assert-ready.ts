import { type ChallengeTemplate, currentCondition } from '@kimo/crd';
import { CliError } from '../command-line/cli-error';

/** Throws unless the template is ready. `exceptionAdvice` is the message for an exception that is not allowed. */
export function assertReady(template: ChallengeTemplate, exceptionAdvice: () => string): void {
  const { status, reason, message } = currentCondition(template, 'Ready') ?? {};
  if (status === 'True') return;
  if (reason === 'ExceptionNotAllowed') throw new CliError('failed', exceptionAdvice(), 'exception_not_allowed');
  throw new CliError('failed', `The template ${template.metadata.name} is not ready: ${message}`);
}
