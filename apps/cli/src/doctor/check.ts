/** `warn` needs a look but does not fail the run. `skip` could not be tried. */
export type Status = 'pass' | 'warn' | 'fail' | 'skip';

export interface Check {
  readonly name: string;
  readonly status: Status;
  readonly message: string;
}

export function check(name: string, status: Status, message: string): Check {
  return { name, status, message };
}

/** Passes with `otherwise` if there is nothing to complain of. */
export function verdict(name: string, severity: Status, complaints: readonly string[], otherwise: string): Check {
  return complaints.length > 0 ? check(name, severity, complaints.join('\n')) : check(name, 'pass', otherwise);
}
