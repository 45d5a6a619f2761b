import type { ReactNode } from 'react';
import type { InstanceView } from '@kimo/contracts';

/** Organisers see the reason's code too, because the docs and kubectl name it. */
export function StatusReason({ instance: { reason, message } }: { instance: InstanceView }): ReactNode {
  return (
    (message ?? reason) && (
      <p className="muted small reason">
        {message} {reason && <code>{reason}</code>}
      </p>
    )
  );
}
