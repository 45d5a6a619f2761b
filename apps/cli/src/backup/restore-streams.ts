import { STREAM_PAGE_BYTES, type StreamList, type StreamMessage } from '@kimo/contracts';
import { EVENT_IDS_CONFIG_MAP, parseIdOffsets, withNewOffset } from '@kimo/domain';
import { CONFIG_MAPS, type ConfigMap } from '@kimo/kube';
import { showProgress } from '../command-line/output';
import { eventLogOf } from '../gateway/streams-client';
import type { BackupContents } from './backup-contents';
import { readBackup } from './backup-file';
import { isEventIdsConfigMap } from './backup-kinds';
import type { InstallAccess } from './open-install';

async function* readPages(file: string): AsyncGenerator<{ stream: string; items: StreamMessage[] }> {
  let page: { stream: string; items: StreamMessage[] } | undefined;
  let bytes = 0;
  for await (const record of readBackup(file)) {
    if (!('message' in record)) continue;
    const size = Buffer.byteLength(JSON.stringify(record.message));
    if (page?.stream !== record.stream || bytes + size > STREAM_PAGE_BYTES) {
      if (page) yield page;
      page = { stream: record.stream, items: [] };
      bytes = 0;
    }
    page.items.push(record.message);
    bytes += size;
  }
  if (page) yield page;
}

/**
 * Replaces JetStream's content with the backup's. The file has the delivery cursors before the events, so no event that
 * the platform had taken is delivered again.
 */
export async function restoreStreams(install: InstallAccess, backup: BackupContents, list: StreamList): Promise<void> {
  const { streams } = install;
  const eventLog = eventLogOf(list).name;
  const { lastSequence: end, deliveredUpTo } = backup.header.eventLog;
  const { firstSequence = end + 1, lastSequence = end } = backup.streams.get(eventLog) ?? {};
  await streams.clear(eventLog, firstSequence);
  for (const stream of backup.streams.keys()) if (stream !== eventLog) await streams.clear(stream, 1);

  const total = [...backup.streams.values()].reduce((sum, { messages }) => sum + messages, 0);
  let written = 0;
  for await (const { stream, items } of readPages(backup.file)) {
    await streams.append(stream, items);
    showProgress(`Restoring record ${(written += items.length)} of ${total}`);
  }
  await streams.skipDelivered(Math.min(deliveredUpTo, lastSequence));
  await raiseEventIds(install, backup, lastSequence);
}

/** The restored events keep their ids, and later events get ids above any that was issued after the backup. */
async function raiseEventIds({ api }: InstallAccess, { objects }: BackupContents, lastSequence: number): Promise<void> {
  const saved: ConfigMap | undefined = objects.find(isEventIdsConfigMap);
  const data = { offsets: JSON.stringify(withNewOffset(parseIdOffsets(saved?.data), lastSequence, Date.now())) };
  const stored = await api(CONFIG_MAPS).get(EVENT_IDS_CONFIG_MAP);
  if (stored) await api(CONFIG_MAPS).replace({ ...stored, data });
  else await api(CONFIG_MAPS).create({ metadata: { name: EVENT_IDS_CONFIG_MAP }, data });
}
