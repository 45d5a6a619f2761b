import { type ReactNode, useEffect, useEffectEvent } from 'react';
import type { ChallengeSetView } from '@kimo/contracts';
import type { ItemList } from '../api/gateway-client';
import { useResource } from '../api/use-resource';
import { useServerTime } from '../store/hooks';
import { formatCountdown, formatDateTime } from '../ui/format';
import { Notice } from '../ui/notice';
import { listRoundChanges } from './round-changes';

const REFRESH_MS = 15_000;
const CLOSED_NOTICE_MS = 3_600_000;

/** Counts down to the next time that a round opens or closes, and says that a round has closed. */
export function RoundStatus({ onRoundOpenOrClose }: { onRoundOpenOrClose: () => void }): ReactNode {
  const changes = listRoundChanges(useResource<ItemList<ChallengeSetView>>('/sets', REFRESH_MS).data?.items ?? []);
  const now = useServerTime();
  const past = changes.filter(({ at }) => at <= now);
  const next = changes[past.length];
  const closed = past.findLast(({ change, at }) => change === 'closes' && now - at < CLOSED_NOTICE_MS);

  const reportChange = useEffectEvent(onRoundOpenOrClose);
  const lastChangeAt = past.at(-1)?.at;
  useEffect(() => {
    if (lastChangeAt !== undefined) reportChange();
  }, [lastChangeAt]);

  return (
    <>
      {closed && (
        <Notice tone="plain">
          <p>
            Round <strong>{closed.round}</strong> closed at {formatDateTime(closed.at, 'time')}. Challenges that belong
            to it alone are gone, and their instances have ended.
          </p>
        </Notice>
      )}
      {next && (
        <p className="muted">
          Round <strong>{next.round}</strong> {next.change} in{' '}
          <strong className="figure">{formatCountdown(next.at - now)}</strong>
        </p>
      )}
    </>
  );
}
