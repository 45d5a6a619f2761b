import type { ReactNode } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { useServerTime } from '../store/hooks';
import { formatCountdown, formatDateTime } from '../ui/format';
import { Icon } from '../ui/icon';
import { isAboutToExpire, needsReset, PHASE_DISPLAY, timeLeftMs } from './phases';

export function PhaseBadge({ instance: { phase, queuePosition, asleep } }: { instance: InstanceView }): ReactNode {
  const { label, tone } = PHASE_DISPLAY[phase];
  // The warning of an expiry matters more than sleep.
  if (asleep && phase === 'Running') return <span className="badge dot plain">Asleep</span>;
  return <span className={`badge dot ${tone}`}>{queuePosition ? `Number ${queuePosition} in the queue` : label}</span>;
}

export function Countdown({ instance }: { instance: InstanceView }): ReactNode {
  const now = useServerTime();
  const left = timeLeftMs(instance, now);
  if (left === undefined) return null;
  return (
    <span
      role="timer"
      className={isAboutToExpire(instance, now) ? 'countdown urgent' : 'countdown'}
      title={`Expires ${formatDateTime(now + left)}`}
    >
      <Icon name="clock" />
      {formatCountdown(left)}
    </span>
  );
}

export function OutdatedBadge({ instance }: { instance: InstanceView }): ReactNode {
  return needsReset(instance) && <span className="badge warn">Outdated</span>;
}
