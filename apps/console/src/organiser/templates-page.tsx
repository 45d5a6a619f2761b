import { type ReactNode, use, useState } from 'react';
import type { AdminTemplateView } from '@kimo/contracts';
import { type AsyncAction, useAsyncAction } from '../api/use-async-action';
import { startInstance } from '../instance/start-instance';
import { useSession } from '../session/session';
import { ActionResult, ResourceLoader } from '../ui/notice';
import { checkPath, useAdminTemplates } from './admin-resources';
import { CheckCell } from './check-cell';
import { CheckDialog } from './check-dialog';
import { OpenManageDialogContext } from './instances/manage-dialog';
import { PageHeading } from './page-heading';
import { linkTo } from './route';
import { type Column, Table } from './table';

const AVAILABILITY = { open: 'Open', warming: 'Warming up', closed: 'Closed' } as const;

function Gauge({ value, max, tone }: { value: number; max: number; tone: string }): ReactNode {
  return (
    <span className={`gauge ${tone}`} aria-hidden>
      <span style={{ width: `${Math.min(100, (100 * value) / max)}%` }} />
    </span>
  );
}

function Capacity({
  template: { name, instanceCount, maxInstances, queued },
}: {
  template: AdminTemplateView;
}): ReactNode {
  return (
    <>
      <a className="figure" href={linkTo('instances', { challenge: name })}>
        {maxInstances ? `${instanceCount} of ${maxInstances}` : `${instanceCount}, no cap`}
      </a>{' '}
      {queued > 0 && <span className="badge warn">{queued} queued</span>}
      {maxInstances ? (
        <Gauge value={instanceCount} max={maxInstances} tone={instanceCount >= maxInstances ? 'warn' : 'busy'} />
      ) : null}
    </>
  );
}

function PreviewButton({ template, action }: { template: string; action: AsyncAction }): ReactNode {
  const session = useSession();
  const openManageDialog = use(OpenManageDialogContext);
  const preview = async (): Promise<undefined> => {
    const { signal } = new AbortController();
    const options = { template, preview: true, solvePowFirst: false, onProgress: () => undefined, signal } as const;
    const instance = await startInstance(session, options);
    if (instance) openManageDialog(instance.name);
  };
  return (
    <button aria-disabled={action.busy} onClick={() => action.run(preview)}>
      Preview
    </button>
  );
}

const COLUMNS: Column<AdminTemplateView>[] = [
  {
    title: 'Challenge',
    cell: ({ name, displayName, category, instanceMode }) => (
      <>
        <strong>{displayName}</strong>
        <p className="muted small">{[name, category, instanceMode].filter(Boolean).join(' · ')}</p>
      </>
    ),
  },
  {
    title: 'Readiness',
    cell: ({ ready, message }) => (
      <>
        <span className={`badge dot ${ready ? 'good' : 'bad'}`}>{ready ? 'Ready' : 'Not ready'}</span>
        {message && <p className="muted small">{message}</p>}
      </>
    ),
  },
  {
    title: 'For players',
    cell: ({ availability, paused }) => (
      <span className="row">
        {AVAILABILITY[availability]}
        {paused && <span className="badge warn">Paused</span>}
      </span>
    ),
  },
  { title: 'Instances', cell: (template) => <Capacity template={template} /> },
  {
    title: 'Pool',
    cell: ({ poolSize, readySpares }) =>
      poolSize > 0 ? (
        <>
          <span className="figure">
            {readySpares} of {poolSize} ready
          </span>
          <Gauge value={readySpares} max={poolSize} tone="good" />
        </>
      ) : (
        <span className="muted">none</span>
      ),
  },
];

export function TemplatesPage(): ReactNode {
  const { client } = useSession();
  const templates = useAdminTemplates();
  const action = useAsyncAction();
  const [shownCheck, setShownCheck] = useState<string>();
  const requestCheck = async (name: string): Promise<string> => {
    await client.request('POST', checkPath(name));
    templates.refresh();
    return `${name} will be checked. The result appears in its row.`;
  };
  const check: Column<AdminTemplateView> = {
    title: 'Last check',
    cell: (template) => (
      <CheckCell
        template={template}
        busy={action.busy}
        onCheckNow={() => action.run(() => requestCheck(template.name))}
        onShowOutput={() => setShownCheck(template.name)}
      />
    ),
  };
  const preview: Column<AdminTemplateView> = {
    title: 'Try it',
    cell: ({ name, ready }) => ready && <PreviewButton template={name} action={action} />,
  };
  return (
    <>
      <PageHeading title="Challenges" note="Every template, open or not. A preview is your own instance of one." />
      <div className="stack">
        <ActionResult action={action} />
        <ResourceLoader resource={templates}>
          {({ items }) => (
            <Table
              label="Challenges"
              columns={[...COLUMNS, check, preview]}
              rows={items}
              keyOf={({ name }) => name}
              empty="There is no ChallengeTemplate yet. Apply one with kubectl."
            />
          )}
        </ResourceLoader>
      </div>
      {shownCheck && <CheckDialog template={shownCheck} onClose={() => setShownCheck(undefined)} />}
    </>
  );
}
