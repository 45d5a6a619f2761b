import { type ReactNode, useState } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { Countdown, OutdatedBadge, PhaseBadge } from '../instance/status';
import { useServerTime } from '../store/hooks';

// Most starts take a few seconds. After this long, an image is probably being pulled.
const SLOW_START_MS = 20_000;

function adviceFor({ phase, outdated, asleep, team }: InstanceView): string | undefined {
  const mayReset = team !== null;
  if (phase === 'Failed') return 'Start it again. If it fails once more, tell the organisers.';
  if (phase === 'Pending') return 'It starts by itself, and keeps its place if you close this page.';
  if (phase === 'Unhealthy') return `If it does not recover, ${mayReset ? 'reset it' : 'tell the organisers'}.`;
  if (asleep) return 'Nobody has used it for a while. Connect to wake it: it starts afresh, at the same address.';
  return outdated && mayReset ? 'This challenge has been updated. Reset to get the new version.' : undefined;
}

function SlowStartAdvice(): ReactNode {
  const now = useServerTime();
  const [shownSince] = useState(now);
  return (
    now - shownSince >= SLOW_START_MS && (
      <p className="small">
        This start is slower than usual. Stopping it does not help: it goes on by itself, also if you close this page.
      </p>
    )
  );
}

/** An instance's state as a player reads it: in sentences, with what to do next. */
export function InstanceStatus({ instance }: { instance: InstanceView }): ReactNode {
  const { phase, reason, message } = instance;
  const advice = adviceFor(instance);
  // A running instance has a reason only for a while after its pod or its program was restarted.
  const wasRestarted = (phase === 'Running' || phase === 'Expiring') && reason !== null;
  // Any other reason names an obstacle, and the message then says what to do.
  const isProgressing = reason === null || reason === 'Reset';
  return (
    <>
      <div className="spread">
        <span role="status" className="row">
          <PhaseBadge instance={instance} />
          {wasRestarted && <span className="badge warn">Restarted</span>}
          <OutdatedBadge instance={instance} />
        </span>
        <Countdown instance={instance} />
      </div>
      {message && <p className="muted small">{message}</p>}
      {advice && <p className="small">{advice}</p>}
      {phase === 'Creating' && isProgressing && <SlowStartAdvice />}
    </>
  );
}
