import { createContext, type ReactNode, use, useState } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { useAsyncAction } from '../../api/use-async-action';
import { extendInstance, ResetButton, StopButton } from '../../instance/controls';
import { EndpointList } from '../../instance/endpoint-list';
import { isExpiredOrStopped, isLive } from '../../instance/phases';
import { Countdown, OutdatedBadge, PhaseBadge } from '../../instance/status';
import { useSession } from '../../session/session';
import { useInstances } from '../../store/hooks';
import { Dialog } from '../../ui/dialog';
import { formatDateTime } from '../../ui/format';
import { Icon } from '../../ui/icon';
import { ActionResult, EmptyState } from '../../ui/notice';
import { StatusReason } from '../status-reason';
import { TeamLink } from '../team-link';
import { InstanceConnections } from './instance-connections';
import { InstanceLogs } from './instance-logs';

/** Opens the dialog of the instance with this name. */
export const OpenManageDialogContext = createContext<(name: string) => void>(() => undefined);

function InstanceActions({ instance }: { instance: InstanceView }): ReactNode {
  const session = useSession();
  const action = useAsyncAction();
  const [ttl, setTtl] = useState('1h');
  const extend = async (): Promise<string | undefined> => {
    const { expiresAt } = await extendInstance(session, instance, ttl.trim() || undefined);
    return expiresAt ? `It now expires ${formatDateTime(expiresAt)}.` : undefined;
  };
  const target = { instance, action, title: instance.name };
  return (
    <>
      <div className="spread">
        {isLive(instance) && instance.expiresAt && (
          <form
            className="row"
            onSubmit={(event) => {
              event.preventDefault();
              action.run(extend);
            }}
          >
            <label className="row small">
              Time left from now
              <input className="ttl" value={ttl} onChange={({ target: input }) => setTtl(input.value)} />
            </label>
            <button aria-disabled={action.busy}>
              <Icon name="extend" />
              Extend
            </button>
          </form>
        )}
        <div className="row">
          {isLive(instance) && <ResetButton {...target} />}
          <StopButton {...target} />
        </div>
      </div>
      <ActionResult action={action} />
    </>
  );
}

function InstanceDetails({ instance }: { instance: InstanceView }): ReactNode {
  const details = {
    Challenge: instance.template,
    Team: <TeamLink {...instance} />,
    Requested: formatDateTime(instance.createdAt),
    Started: instance.startedAt ? formatDateTime(instance.startedAt) : '–',
  };
  return (
    <>
      <div className="row">
        <PhaseBadge instance={instance} />
        <OutdatedBadge instance={instance} />
        <Countdown instance={instance} />
      </div>
      <StatusReason instance={instance} />
      <dl className="details">
        {Object.entries(details).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <EndpointList endpoints={instance.endpoints} />
      <InstanceActions instance={instance} />
      <InstanceLogs name={instance.name} />
      <InstanceConnections name={instance.name} />
    </>
  );
}

function ManageDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const instance = useInstances().instances.find((each) => each.name === name);
  return (
    <Dialog title={name} wide onClose={onClose}>
      {() =>
        instance && !isExpiredOrStopped(instance) ? (
          <InstanceDetails instance={instance} />
        ) : (
          <EmptyState>This instance has ended.</EmptyState>
        )
      }
    </Dialog>
  );
}

/** The dialog is rendered outside the table, so that it stays open when its row moves to another page. */
export function ManageDialogProvider({ children }: { children: ReactNode }): ReactNode {
  const [name, setName] = useState<string>();
  return (
    <OpenManageDialogContext value={setName}>
      {children}
      {name && <ManageDialog name={name} onClose={() => setName(undefined)} />}
    </OpenManageDialogContext>
  );
}

export function ManageButton({ name }: { name: string }): ReactNode {
  const openManageDialog = use(OpenManageDialogContext);
  return (
    <button className="link" aria-haspopup="dialog" onClick={() => openManageDialog(name)}>
      {name}
    </button>
  );
}
