import { checkEvents } from './events';
import { checkMoments } from './moments';
import type { Finding, RunRecord } from './record';
import { checkRemnants } from './remnants';
import { checkReplies } from './replies';

/** Every way in which a finished run broke a promise, each once. */
export function check(record: RunRecord): Finding[] {
  const findings = [checkMoments, checkEvents, checkReplies, checkRemnants].flatMap((rule) => rule(record));
  return [...new Map(findings.map((finding) => [`${finding.breach} ${finding.detail}`, finding])).values()];
}
