import type { ReactNode } from 'react';
import type { InstanceEvent } from '@kimo/backend';
import { PHASES } from '../instance/phases';

export function EventBadge({ event: { type, data } }: { event: InstanceEvent }): ReactNode {
  return <span className={`badge ${PHASES[data.phase].tone}`}>{type.split('.').at(-1)}</span>;
}
