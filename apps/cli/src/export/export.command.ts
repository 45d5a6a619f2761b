import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { ConnectionPage, InstanceEvent, SharedFlag, StreamView } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import type { Command } from 'commander';
import { CliError } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { type JsonOption, jsonOption } from '../command-line/options';
import { clearProgress, formatCount, printJson, printMessage, printResult, showProgress } from '../command-line/output';
import { type GatewayClient, queryString } from '../gateway/gateway-client';
import { adminTokenOption, createGatewayClient, type GatewayOptions, urlOption } from '../gateway/gateway-options';
import { eventLogOf, readWithRetry, StreamsClient } from '../gateway/streams-client';
import {
  CONNECTIONS_TABLE,
  EVENTS_TABLE,
  type InstanceConnection,
  type InstanceRecord,
  INSTANCES_TABLE,
  sharedFlagsTable,
  toInstanceRecord,
  withEvent,
} from './tables';
import { writeTable } from './write-table';

type Counts = Record<'instances' | 'events' | 'sharedFlags' | 'connections', number>;

const CONCURRENT_READS = 8;

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('Write the instances, events, shared flags and connections as CSV and JSON Lines, with no flag.')
    .argument('<dir>', 'the folder to write to')
    .addOption(urlOption())
    .addOption(adminTokenOption())
    .addOption(jsonOption())
    .action(exportTo);
}

/** The files are moved into place only when all are whole, so an export that fails leaves no file that looks complete. */
async function exportTo(dir: string, { url, adminToken, json }: GatewayOptions & JsonOption): Promise<void> {
  const gateway = createGatewayClient(url, adminToken);
  if (!adminToken) throw new CliError('usage', "set KIMO_ADMIN_TOKEN or --admin-token to the organisers' token");
  const signal = createInterruptSignal();
  const partial = await mkdir(dir, { recursive: true })
    .then(() => mkdtemp(join(dir, '.partial-')))
    .catch((error: unknown) => {
      throw new CliError('usage', `cannot write to the folder ${dir}: ${errorMessage(error)}`);
    });
  try {
    const counts = await writeTables(gateway, partial, signal);
    for (const file of await readdir(partial)) await rename(join(partial, file), join(dir, file));
    clearProgress();
    if (json) printJson({ dir, ...counts });
    else printResult(`Wrote ${formatCounts(counts)} to ${dir}.`);
  } catch (error) {
    throw signal.aborted ? new CliError('interrupted', 'interrupted') : error;
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

function formatCounts({ instances, events, sharedFlags, connections }: Counts): string {
  const first = [
    formatCount(instances, 'instance'),
    formatCount(events, 'event'),
    formatCount(sharedFlags, 'shared flag'),
  ];
  return `${first.join(', ')} and ${formatCount(connections, 'connection')}`;
}

async function writeTables(gateway: GatewayClient, dir: string, signal: AbortSignal): Promise<Counts> {
  const streams = new StreamsClient(gateway, signal);
  // An instance that has had no event for longer than the retention is known only to Kubernetes.
  const instances = new Map((await gateway.listInstances()).map((view) => [view.name, toInstanceRecord(view)]));
  const list = await streams.list();
  const teamNames = new Map<string, string>();
  async function* readEvents(): AsyncGenerator<InstanceEvent> {
    for await (const event of readJson<InstanceEvent>(streams, eventLogOf(list))) {
      const { name, team, teamName } = event.data;
      instances.set(name, withEvent(instances.get(name), event));
      if (team !== null && teamName) teamNames.set(team, teamName);
      showProgress(`Read the events of ${formatCount(instances.size, 'instance')}`);
      yield event;
    }
  }
  const events = await writeTable(dir, EVENTS_TABLE, readEvents());
  const records = [...instances.values()].sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const withMessages = (role: StreamView['role']): StreamView | undefined =>
    list.items.find((stream) => stream.role === role && stream.messages > 0);
  const sharedFlags = withMessages('sharedFlags');
  const connections = readConnections(gateway, withMessages('connections') ? records : [], signal);
  return {
    instances: await writeTable(dir, INSTANCES_TABLE, records),
    events,
    sharedFlags: await writeTable(
      dir,
      sharedFlagsTable(teamNames),
      sharedFlags ? readJson<SharedFlag>(streams, sharedFlags) : [],
    ),
    connections: await writeTable(dir, CONNECTIONS_TABLE, connections),
  };
}

async function* readJson<T>(streams: StreamsClient, stream: StreamView): AsyncGenerator<T> {
  // The marker of a deleted key has no text.
  for await (const { text } of streams.read(stream)) if (text) yield JSON.parse(text) as T;
}

function readConnections(
  gateway: GatewayClient,
  instances: readonly InstanceRecord[],
  signal: AbortSignal,
): AsyncIterable<InstanceConnection> {
  const readAll = async (instance: InstanceRecord): Promise<InstanceConnection[]> => {
    const pages: ConnectionPage[] = [];
    for (let after: string | null = ''; after !== null; after = pages.at(-1)?.next ?? null) {
      const path: string = `/admin/instances/${instance.name}/connections${queryString({ after })}`;
      pages.push(await readWithRetry<ConnectionPage>(gateway, path, signal));
    }
    const dropped = pages.at(-1)?.dropped.connections;
    if (dropped) printMessage(`The router could not keep ${formatCount(dropped, 'connection')} of ${instance.name}.`);
    return pages.flatMap(({ items }) => items.map((connection) => ({ ...connection, instance })));
  };
  return Readable.from(instances).flatMap(readAll, { concurrency: CONCURRENT_READS });
}
