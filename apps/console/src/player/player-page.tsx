import type { ReactNode } from 'react';
import type { TemplateView } from '@kimo/contracts';
import type { ItemList } from '../api/gateway-client';
import { useResource } from '../api/use-resource';
import { AppLayout } from '../layout/app-layout';
import { setUrlParameter, useRoute } from '../layout/route';
import { useInstances } from '../store/hooks';
import { ResourceLoader } from '../ui/notice';
import { listCategories } from './board-sections';
import { ChallengeBoard } from './challenge-board';
import { ClosedChallengeNotice } from './closed-challenge-notice';
import { EndedWhileAway } from './ended-while-away';
import { ExpiryWarnings } from './expiry-warnings';
import { RoundStatus } from './round-status';
import { useQuota } from './use-quota';
import { useTitles } from './use-titles';

const REFRESH_MS = 15_000;

function QuotaUse(): ReactNode {
  const { used, max, visibleInstances } = useQuota(REFRESH_MS);
  const hidden = used - visibleInstances.length;
  return (
    <p className="muted">
      <strong>{useInstances().synced ? used : '–'}</strong> of {max} instances in use
      {hidden > 0 && `, ${hidden} by teammates`}
    </p>
  );
}

export function PlayerPage(): ReactNode {
  const { connection } = useInstances();
  const templates = useResource<ItemList<TemplateView>>('/templates', REFRESH_MS);
  const titleOf = useTitles(templates.data?.items ?? []);

  const { query } = useRoute();
  const search = query.get('search') ?? '';
  const categories = listCategories(templates.data?.items ?? []);
  // The chosen category disappears when its round closes.
  const category = categories.find((name) => name === query.get('category'));

  return (
    <AppLayout alerts={templates.data && <ExpiryWarnings titleOf={titleOf} />}>
      <div className="spread heading">
        <div>
          <h1>Challenges</h1>
          <QuotaUse />
        </div>
        <input
          type="search"
          aria-label="Search challenges"
          placeholder="Search challenges"
          value={search}
          onChange={({ target }) => setUrlParameter('search', target.value)}
        />
      </div>
      <div className="stack">
        {templates.data && <EndedWhileAway titleOf={titleOf} />}
        {templates.data && (
          <ClosedChallengeNotice openTemplates={templates.data.items} titleOf={titleOf} onClosed={templates.refresh} />
        )}
        <RoundStatus onRoundOpenOrClose={templates.refresh} />
        {categories.length > 1 && (
          <div className="row" role="group" aria-label="Categories">
            {[undefined, ...categories].map((name) => (
              <button
                key={name ?? ''}
                className="chip"
                aria-pressed={name === category}
                onClick={() => setUrlParameter('category', name ?? '')}
              >
                {name ?? 'All'}
              </button>
            ))}
          </div>
        )}
        {/* The layout already shows a lost connection, so the failed refresh is not shown as well. */}
        <ResourceLoader resource={connection === 'lost' ? { ...templates, problem: undefined } : templates}>
          {({ items }) => <ChallengeBoard templates={items} filter={{ search, category }} titleOf={titleOf} />}
        </ResourceLoader>
      </div>
    </AppLayout>
  );
}
