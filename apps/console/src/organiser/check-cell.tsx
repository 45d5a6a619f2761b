import type { ReactNode } from 'react';
import type { AdminTemplateView, CheckView, LastCheckView } from '@kimo/contracts';
import { useServerTime } from '../store/hooks';
import { formatAge, formatDateTime } from '../ui/format';
import type { Tone } from '../ui/tone';

const RESULT_TONES: Record<LastCheckView['result'], Tone> = { Passed: 'good', Failed: 'bad', Error: 'warn' };

function Age({ time }: { time: string }): ReactNode {
  return (
    <time className="muted small" dateTime={time} title={formatDateTime(time)}>
      {formatAge(useServerTime() - Date.parse(time))}
    </time>
  );
}

/** The last result with its age, and whether a check is running. */
export function CheckSummary({ check: { last, running } }: { check: CheckView }): ReactNode {
  return (
    <span className="row">
      {last ? (
        <>
          <span className={`badge dot ${RESULT_TONES[last.result]}`}>{last.result}</span>
          <Age time={last.finishedAt} />
          {last.outdated && <span className="badge warn">Changed since</span>}
        </>
      ) : (
        !running && <span className="muted">Not checked yet</span>
      )}
      {running && <span className="badge busy">Checking</span>}
    </span>
  );
}

interface Props {
  readonly template: AdminTemplateView;
  readonly busy: boolean;
  readonly onCheckNow: () => void;
  readonly onShowOutput: () => void;
}

export function CheckCell({ template: { check }, busy, onCheckNow, onShowOutput }: Props): ReactNode {
  if (!check) return <span className="muted">No solver</span>;
  return (
    <div className="check">
      <CheckSummary check={check} />
      <span className="row">
        {check.last && <button onClick={onShowOutput}>Output</button>}
        {!check.problem && (
          <button aria-disabled={busy} onClick={onCheckNow}>
            Check now
          </button>
        )}
      </span>
    </div>
  );
}
