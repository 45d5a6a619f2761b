import { type ReactNode, use, useState } from 'react';
import type { AdminTemplateView } from '@kimo/contracts';
import { type AsyncAction, useAsyncAction } from '../api/use-async-action';
import { startInstance } from '../instance/start-instance';
import { useSession } from '../session/session';
import { ActionResult, ResourceLoader } from '../ui/notice';
import { checkPath, templatePath, useAdminTemplates } from './admin-resources';
import { CheckCell } from './check-cell';
import { CheckDialog } from './check-dialog';
import { OpenManageDialogContext } from './instances/manage-dialog';
import { PageHeading } from './page-heading';
import { type Column, Table } from './table';
import { CapacityCell, PoolCell, ReadinessCell } from './template-cells';

const AVAILABILITY = { open: 'Open', warming: 'Warming up', closed: 'Closed' } as const;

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
  { title: 'Readiness', cell: (template) => <ReadinessCell template={template} /> },
  {
    title: 'For players',
    cell: ({ availability, paused }) => (
      <span className="row">
        {AVAILABILITY[availability]}
        {paused && <span className="badge warn">Paused</span>}
      </span>
    ),
  },
  { title: 'Instances', cell: (template) => <CapacityCell template={template} /> },
  { title: 'Pool', cell: (template) => <PoolCell template={template} /> },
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
  const togglePause = async ({ name, paused }: AdminTemplateView): Promise<string> => {
    await client.request('PUT', `${templatePath(name)}/paused`, { body: { paused: !paused } });
    templates.refresh();
    return paused ? `Players can start ${name} again.` : `${name} is paused. Its live instances stay.`;
  };
  const actions: Column<AdminTemplateView> = {
    title: 'Actions',
    cell: (template) => (
      <span className="row nowrap">
        <button aria-disabled={action.busy} onClick={() => action.run(() => togglePause(template))}>
          {template.paused ? 'Resume' : 'Pause'}
        </button>
        {template.ready && <PreviewButton template={template.name} action={action} />}
      </span>
    ),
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
              columns={[...COLUMNS, check, actions]}
              rows={items}
              keyOf={({ name }) => name}
              empty="There is no ChallengeTemplate yet. Add one with kimo deploy or kubectl."
            />
          )}
        </ResourceLoader>
      </div>
      {shownCheck && <CheckDialog template={shownCheck} onClose={() => setShownCheck(undefined)} />}
    </>
  );
}
