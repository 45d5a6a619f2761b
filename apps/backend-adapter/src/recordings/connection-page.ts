import type { ConnectionBatch, ConnectionRecord } from '@kimo/bus';
import type { ConnectionPage, ConnectionView } from '@kimo/contracts';

/** This many fit in one NATS message, even with the longest addresses. */
export const CONNECTIONS_PER_PAGE = 4_000;

/** A cursor sorts by the time of opening, and is unique to its connection. */
function cursorOf(writer: string, [number, , , openedAt]: ConnectionRecord): string {
  return `${String(openedAt).padStart(15, '0')}-${writer}-${String(number).padStart(10, '0')}`;
}

function toView([, port, client, openedAt, closedAt, bytesIn, bytesOut]: ConnectionRecord): ConnectionView {
  const closed = closedAt === null ? null : new Date(closedAt).toISOString();
  return { port, client, openedAt: new Date(openedAt).toISOString(), closedAt: closed, bytesIn, bytesOut };
}

/** `batches` is all that is stored for an instance, oldest first. `capturedBytes` is the traffic in its capture. */
export function connectionPage(batches: readonly ConnectionBatch[], capturedBytes: number, after = ''): ConnectionPage {
  const records = new Map<string, ConnectionRecord>();
  const totalsByWriter = new Map<string, ConnectionBatch['totals']>();
  for (const { writer, totals, connections } of batches) {
    totalsByWriter.set(writer, totals);
    for (const record of connections) records.set(cursorOf(writer, record), record);
  }
  const seen = (total: keyof ConnectionBatch['totals']): number =>
    [...totalsByWriter.values()].reduce((sum, totals) => sum + totals[total], 0);
  const remaining = [...records].filter(([cursor]) => cursor > after).sort(([a], [b]) => (a < b ? -1 : 1));
  const page = remaining.slice(0, CONNECTIONS_PER_PAGE);
  return {
    items: page.map(([, record]) => toView(record)),
    next: (remaining.length > page.length && page.at(-1)?.[0]) || null,
    capturedBytes,
    dropped: {
      connections: Math.max(0, seen('connections') - records.size),
      captureBytes: Math.max(0, seen('captureBytes') - capturedBytes),
    },
  };
}
