import type { ReactNode } from 'react';
import type { AdminTemplateView } from '@kimo/contracts';
import type { Tone } from '../ui/tone';
import { linkTo } from '../layout/route';

interface Props {
  readonly template: AdminTemplateView;
}

function Gauge({ value, max, tone }: { value: number; max: number; tone: Tone }): ReactNode {
  return (
    <span className={`gauge ${tone}`} aria-hidden>
      <span style={{ width: `${Math.min(100, (100 * value) / max)}%` }} />
    </span>
  );
}

export function ReadinessCell({ template: { ready, message, poolProblem } }: Props): ReactNode {
  const label = !ready ? 'Not ready' : poolProblem ? 'Spares fail' : 'Ready';
  const cause = (ready && poolProblem) || message;
  return (
    <>
      <span className={`badge dot ${label === 'Ready' ? 'good' : 'bad'}`}>{label}</span>
      {cause && <p className="muted small">{cause}</p>}
    </>
  );
}

export function CapacityCell({ template: { name, instanceCount, maxInstances, pending, queued } }: Props): ReactNode {
  const admitted = instanceCount - pending;
  return (
    <>
      <a className="figure" href={linkTo('instances', { challenge: name })}>
        {maxInstances ? `${admitted} of ${maxInstances}` : `${admitted}, no cap`}
      </a>{' '}
      {queued > 0 && <span className="badge warn">{queued} queued</span>}{' '}
      {pending > queued && <span className="badge warn">{pending - queued} waiting</span>}
      {maxInstances && <Gauge value={admitted} max={maxInstances} tone={admitted >= maxInstances ? 'warn' : 'busy'} />}
    </>
  );
}

export function PoolCell({ template: { poolSize, readySpares } }: Props): ReactNode {
  if (poolSize === 0) return <span className="muted">none</span>;
  return (
    <>
      <span className="figure">
        {readySpares} of {poolSize} ready
      </span>
      <Gauge value={readySpares} max={poolSize} tone="good" />
    </>
  );
}
