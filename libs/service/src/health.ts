/** Says what is wrong, or nothing. */
export type Check = () => string | undefined;

export class Health {
  readonly readiness: Check[] = [];
  readonly liveness: Check[] = [];
  phase: 'starting' | 'serving' | 'stopping' = 'starting';

  whyNotReady(): string[] {
    return this.phase === 'serving' ? complaints(this.readiness) : [this.phase];
  }

  whyNotAlive(): string[] {
    return complaints(this.liveness);
  }
}

function complaints(checks: readonly Check[]): string[] {
  return checks.flatMap((check) => check() ?? []);
}
