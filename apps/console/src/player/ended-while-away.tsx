import type { ReactNode } from 'react';
import { useSession } from '../session/session';
import { useInstances } from '../store/hooks';
import { formatDateTime } from '../ui/format';
import { Notice } from '../ui/notice';
import type { TitleOf } from './instance-selectors';

export function EndedWhileAway({ titleOf }: { titleOf: TitleOf }): ReactNode {
  const { store } = useSession();
  const { endedWhileAway } = useInstances();
  if (endedWhileAway.length === 0) return null;
  return (
    <Notice tone="plain">
      <p>
        {endedWhileAway.map(({ name, template, expiresAt }) => (
          <span key={name}>
            <strong>{titleOf({ template })}</strong> ended while you were away
            {expiresAt && ` (its time was to run until ${formatDateTime(expiresAt, 'day')})`}.{' '}
          </span>
        ))}
      </p>
      <button onClick={() => store.dismissEndedWhileAway()}>Dismiss</button>
    </Notice>
  );
}
