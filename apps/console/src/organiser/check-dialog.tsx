import type { ReactNode } from 'react';
import type { CheckDetailsView } from '@kimo/contracts';
import { useResource } from '../api/use-resource';
import { Dialog } from '../ui/dialog';
import { ResourceLoader } from '../ui/notice';
import { checkPath, REFRESH_MS } from './admin-resources';
import { CheckSummary } from './check-cell';
import { LogFigure } from './log-figure';

/** What the solver printed in a template's last check, and what the challenge logged. */
export function CheckDialog({ template, onClose }: { template: string; onClose: () => void }): ReactNode {
  const details = useResource<CheckDetailsView>(checkPath(template), REFRESH_MS);
  return (
    <Dialog title={`Last check of ${template}`} wide onClose={onClose}>
      {() => (
        <ResourceLoader resource={details}>
          {(check) => (
            <>
              <CheckSummary check={check} />
              <p>{check.last?.message}</p>
              <LogFigure caption="The solver's output" text={check.output} />
              {check.challengeLog && <LogFigure caption="The challenge's log" text={check.challengeLog} />}
              <p className="muted small">Flags are masked.</p>
            </>
          )}
        </ResourceLoader>
      )}
    </Dialog>
  );
}
