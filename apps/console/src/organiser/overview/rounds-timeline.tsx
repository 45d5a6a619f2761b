import type { ReactNode } from 'react';
import type { ChallengeSetView } from '@kimo/contracts';
import type { ItemList } from '../../api/gateway-client';
import { useResource } from '../../api/use-resource';
import { useServerTime } from '../../store/hooks';
import { formatCount, formatCountdown, formatDateTime } from '../../ui/format';
import { EmptyState, ResourceLoader } from '../../ui/notice';
import { REFRESH_MS } from '../admin-resources';
import { MoveEndButton } from './move-end-button';
import { timelineSpan } from './axis-ranges';

const opensAt = ({ startAt }: ChallengeSetView): number => (startAt ? Date.parse(startAt) : -Infinity);
const closesAt = ({ endAt }: ChallengeSetView): number => (endAt ? Date.parse(endAt) : Infinity);

function roundStatus(set: ChallengeSetView, now: number): { tone: string; text: string } {
  if (now >= closesAt(set)) return { tone: 'plain', text: 'ended' };
  if (now < opensAt(set)) return { tone: 'busy', text: `opens in ${formatCountdown(opensAt(set) - now)}` };
  return { tone: 'good', text: set.endAt ? `closes in ${formatCountdown(closesAt(set) - now)}` : 'open, with no end' };
}

function Timeline({ sets, onMoved }: { sets: readonly ChallengeSetView[]; onMoved: () => void }): ReactNode {
  const now = useServerTime();
  const { from, to } = timelineSpan(sets, now);
  const percent = (time: number): number => Math.max(0, Math.min(100, (100 * (time - from)) / (to - from)));
  const period = ({ startAt, endAt }: ChallengeSetView): string =>
    [startAt && `from ${formatDateTime(startAt, 'day')}`, endAt && `until ${formatDateTime(endAt, 'day')}`]
      .filter(Boolean)
      .join(' ');
  return (
    <ul className="panel timeline" aria-label="Rounds">
      {sets
        .toSorted((a, b) => opensAt(a) - opensAt(b) || a.name.localeCompare(b.name))
        .map((set) => {
          const { tone, text } = roundStatus(set, now);
          return (
            <li key={set.name} className={tone}>
              <div>
                <strong>{set.name}</strong> <span className={`badge figure ${tone}`}>{text}</span>
                <p className="muted small" title={set.challenges.join(', ')}>
                  {formatCount(set.challenges.length, 'challenge')} {period(set)}
                </p>
                {Boolean(set.missingChallenges?.length) && (
                  <p className="small bad toned">No such challenge: {set.missingChallenges?.join(', ')}</p>
                )}
              </div>
              <div className="track" aria-hidden>
                <span
                  className="span"
                  style={{ left: `${percent(opensAt(set))}%`, right: `${100 - percent(closesAt(set))}%` }}
                />
                <span className="now" style={{ left: `${percent(now)}%` }} />
              </div>
              <MoveEndButton set={set} onMoved={onMoved} />
            </li>
          );
        })}
    </ul>
  );
}

export function RoundsTimeline(): ReactNode {
  const sets = useResource<ItemList<ChallengeSetView>>('/sets', REFRESH_MS);
  return (
    <section className="stack">
      <h2>Rounds</h2>
      <ResourceLoader resource={sets}>
        {({ items }) =>
          items.length > 0 ? (
            <Timeline sets={items} onMoved={sets.refresh} />
          ) : (
            <EmptyState>No rounds yet. A ChallengeSet makes one.</EmptyState>
          )
        }
      </ResourceLoader>
    </section>
  );
}
