import type { HealthIssue } from '@kimo/contracts';

export function sinceByCode(issues: readonly HealthIssue[]): Record<string, string> {
  return Object.fromEntries(issues.map(({ code, since }) => [code, since]));
}

/** Moves each issue's start back to the time that is known for its code, if that is earlier. */
export function withEarliestTimes(
  issues: readonly HealthIssue[],
  known: Readonly<Record<string, string>>,
): HealthIssue[] {
  return issues.map((issue) => {
    const since = known[issue.code];
    return since && since < issue.since ? { ...issue, since } : issue;
  });
}
