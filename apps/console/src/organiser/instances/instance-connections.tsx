import type { ReactNode } from 'react';
import type { ConnectionPage, ConnectionView } from '@kimo/contracts';
import { instancePath } from '../../api/gateway-client';
import { useAsyncAction } from '../../api/use-async-action';
import { useResource } from '../../api/use-resource';
import { useSession } from '../../session/session';
import { formatCount, formatDateTime } from '../../ui/format';
import { ActionResult, Notice } from '../../ui/notice';
import { REFRESH_MS } from '../admin-resources';
import { type Column, Table } from '../table';

const DOWNLOAD_TIMEOUT_MS = 120_000;

const COLUMNS: readonly Column<ConnectionView>[] = [
  { title: 'Client', cell: ({ client }) => client },
  { title: 'Port', cell: ({ port }) => port },
  { title: 'Opened', cell: ({ openedAt }) => formatDateTime(openedAt) },
  { title: 'Closed', cell: ({ closedAt }) => (closedAt ? formatDateTime(closedAt) : '–') },
  { title: 'Bytes in', cell: ({ bytesIn }) => bytesIn.toLocaleString() },
  { title: 'Bytes out', cell: ({ bytesOut }) => bytesOut.toLocaleString() },
];

function DownloadCaptureButton({ name }: { name: string }): ReactNode {
  const { client } = useSession();
  const action = useAsyncAction();
  const download = async (): Promise<undefined> => {
    const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
    const response = await client.fetchResponse('GET', `/admin${instancePath(name)}/capture`, signal);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement('a'), { href, download: `${name}.pcapng` }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <>
      <div className="row">
        <button aria-disabled={action.busy} onClick={() => action.run(download)}>
          Download capture
        </button>
      </div>
      <ActionResult action={action} />
    </>
  );
}

/** Shows nothing for an instance with no recorded connection, as in every exposure but the router. */
export function InstanceConnections({ name }: { name: string }): ReactNode {
  const { data, problem } = useResource<ConnectionPage>(`/admin${instancePath(name)}/connections`, REFRESH_MS);
  if (problem && !data) return <Notice tone="bad">The connections cannot be read. {problem.message}</Notice>;
  if (!data?.items.length) return null;
  const { items, next, dropped, capturedBytes } = data;
  const notes = [
    next && `Only the first ${formatCount(items.length, 'connection')} are shown. The API has the rest.`,
    dropped.connections > 0 && `${formatCount(dropped.connections, 'connection')} could not be recorded.`,
    dropped.captureBytes > 0 && `${formatCount(dropped.captureBytes, 'byte')} of traffic could not be captured.`,
  ].filter(Boolean);
  const rows = items.map((connection, index) => ({ ...connection, key: String(index) })).reverse();
  return (
    <section className="stack">
      <h3>Connections</h3>
      {notes.length > 0 && <p className="muted small">{notes.join(' ')}</p>}
      <Table label="Connections" columns={COLUMNS} rows={rows} keyOf={({ key }) => key} empty="" />
      {capturedBytes > 0 && <DownloadCaptureButton name={name} />}
    </section>
  );
}
