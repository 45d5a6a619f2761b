// The columns of each exported file. Every value is picked by name, so that no field that is added later leaks a secret.
import type { ConnectionView, InstanceEvent, InstanceView, SharedFlag } from '@kimo/contracts';
import { isTerminal } from '@kimo/domain';

export type Row = Record<string, string | number | null>;

export interface Table<T> {
  /** The file's name, without its extension. */
  readonly name: string;
  readonly columns: Readonly<Record<string, (item: T) => string | number | null | undefined>>;
}

/** KIMO writes the values of these columns, and a spreadsheet may read them as it likes. People chose the other texts. */
export const MACHINE_COLUMNS: ReadonlySet<string> = new Set([
  ...['id', 'client', 'time', 'createdAt', 'startedAt', 'expiresAt', 'endedAt', 'openedAt', 'closedAt'],
]);

type Owner = Pick<InstanceView, 'team' | 'teamName' | 'player' | 'playerName'>;

/** An instance as it was last seen. */
export interface InstanceRecord extends Omit<InstanceView, 'endpoints'> {
  readonly endedAt: string | null;
}

export function toInstanceRecord({ endpoints, ...view }: InstanceView, endedAt: string | null = null): InstanceRecord {
  return { ...view, endedAt };
}

/** A failed instance is deleted half an hour later. Its record keeps the failure, which is how the instance ended. */
export function withEvent(record: InstanceRecord | undefined, { time, data }: InstanceEvent): InstanceRecord {
  if (!isTerminal(data.phase)) return toInstanceRecord(data);
  return record?.endedAt ? record : toInstanceRecord(data, time);
}

function ownerColumns<T>(ownerOf: (item: T) => Owner): Table<T>['columns'] {
  return {
    team: (item) => ownerOf(item).team,
    teamName: (item) => ownerOf(item).teamName,
    player: (item) => ownerOf(item).player,
    playerName: (item) => ownerOf(item).playerName,
  };
}

export const INSTANCES_TABLE: Table<InstanceRecord> = {
  name: 'instances',
  columns: {
    name: ({ name }) => name,
    template: ({ template }) => template,
    ...ownerColumns((instance: InstanceRecord) => instance),
    phase: ({ phase }) => phase,
    reason: ({ reason }) => reason,
    createdAt: ({ createdAt }) => createdAt,
    startedAt: ({ startedAt }) => startedAt,
    expiresAt: ({ expiresAt }) => expiresAt,
    endedAt: ({ endedAt }) => endedAt,
    preview: ({ preview }) => Number(preview ?? false),
  },
};

export const EVENTS_TABLE: Table<InstanceEvent> = {
  name: 'events',
  columns: {
    id: ({ id }) => id,
    time: ({ time }) => time,
    type: ({ type }) => type,
    instance: ({ subject }) => subject,
    sequence: ({ data }) => data.sequence,
    template: ({ data }) => data.template,
    ...ownerColumns(({ data }: InstanceEvent) => data),
    phase: ({ data }) => data.phase,
    reason: ({ data }) => data.reason,
    message: ({ data }) => data.message,
    expiresAt: ({ data }) => data.expiresAt,
  },
};

/** A record of a shared flag has only ids, so the teams' names are those of their newest events. */
export function sharedFlagsTable(teamNames: ReadonlyMap<string, string>): Table<SharedFlag> {
  return {
    name: 'shared-flags',
    columns: {
      time: ({ time }) => time,
      template: ({ template }) => template,
      submittedByTeam: ({ submittedBy }) => submittedBy.team,
      submittedByTeamName: ({ submittedBy }) => teamNames.get(submittedBy.team),
      submittedByPlayer: ({ submittedBy }) => submittedBy.player,
      issuedToTeam: ({ issuedTo }) => issuedTo.team,
      issuedToTeamName: ({ issuedTo }) => teamNames.get(issuedTo.team),
      issuedToPlayer: ({ issuedTo }) => issuedTo.player,
      issuedToInstance: ({ issuedTo }) => issuedTo.instance,
    },
  };
}

export type InstanceConnection = ConnectionView & { readonly instance: InstanceRecord };

export const CONNECTIONS_TABLE: Table<InstanceConnection> = {
  name: 'connections',
  columns: {
    instance: ({ instance }) => instance.name,
    template: ({ instance }) => instance.template,
    ...ownerColumns(({ instance }: InstanceConnection) => instance),
    port: ({ port }) => port,
    client: ({ client }) => client,
    openedAt: ({ openedAt }) => openedAt,
    closedAt: ({ closedAt }) => closedAt,
    bytesIn: ({ bytesIn }) => bytesIn,
    bytesOut: ({ bytesOut }) => bytesOut,
  },
};
