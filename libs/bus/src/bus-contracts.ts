import type { AuthRequest, Principal } from '@kimo/backend';
import type {
  ActivityReport,
  AdapterHealth,
  ConnectionPage,
  ContainerLog,
  FlagReport,
  FlagSubmission,
  FlagSubmissionResult,
  HistoryPage,
  InstanceView,
  LogOptions,
  SharedFlag,
  StreamList,
  StreamMessage,
  StreamPage,
  TeamView,
  UndeliveredEvent,
} from '@kimo/contracts';

/** Selects an owner's instance of a template. */
export interface InstanceQuery {
  readonly template: string;
  readonly team: string;
  readonly player?: string;
  /** The instance's name, if known. With the name, a gateway finds an instance that is not in its cache yet. */
  readonly name?: string;
}

/** An InstanceView with the extra fields that the platform protocols need. */
export interface PlatformInstanceView extends InstanceView {
  readonly extendedAt: string | null;
  /** The name of the Secret that holds the instance's flag. The gateway cannot read Secrets, so the adapter does. */
  readonly flagSecret: string;
}

/** A start that a platform asks for through its own protocol. */
export interface PlatformStart extends InstanceQuery {
  readonly teamName?: string;
  readonly forAllTeams?: boolean;
  readonly ttl?: string;
  readonly notAfter?: string;
  readonly flag?: string;
  readonly queue: boolean;
  /** After this time, in Unix milliseconds, the adapter stops waiting, so the start must not go through. */
  readonly admitBy?: number;
}

/** The request and response types of each NATS subject. A subject's second word names the service that responds. */
export interface BusContracts {
  'kimo.adapter.authenticate': { request: AuthRequest & { clientAddress?: string }; response: Principal };
  'kimo.adapter.verify-flag': { request: FlagSubmission; response: FlagSubmissionResult };
  'kimo.adapter.look-up-flag': { request: { flag: string }; response: FlagReport };
  'kimo.adapter.revoke-flag': { request: { flag: string }; response: FlagReport };
  'kimo.adapter.history-page': { request: { team: string; limit?: number; before?: number }; response: HistoryPage };
  'kimo.adapter.teams': { request: object; response: TeamView[] };
  'kimo.adapter.health': { request: object; response: AdapterHealth };
  'kimo.adapter.activity': { request: { windowMs: number }; response: ActivityReport };
  'kimo.adapter.undelivered': { request: object; response: UndeliveredEvent[] };
  'kimo.adapter.resend': { request: { id: string }; response: null };
  'kimo.adapter.shared-flags': { request: object; response: SharedFlag[] };
  'kimo.adapter.connections': { request: { name: string; after?: string }; response: ConnectionPage };
  /** `blocks` is pcapng packet blocks as base64. `after` and `next` are positions in the stream of captures. */
  'kimo.adapter.capture': {
    request: { name: string; after: number };
    response: { blocks: string; next: number | null };
  };
  'kimo.adapter.streams': { request: object; response: StreamList };
  'kimo.adapter.read-stream': { request: { stream: string; after: number }; response: StreamPage };
  'kimo.adapter.clear-stream': { request: { stream: string; firstSequence: number }; response: null };
  'kimo.adapter.append-to-stream': { request: { stream: string; items: StreamMessage[] }; response: null };
  'kimo.adapter.skip-delivered': { request: { upTo: number }; response: null };
  'kimo.gateway.start': {
    request: PlatformStart;
    response: { instance: PlatformInstanceView; created: boolean };
  };
  'kimo.gateway.find': { request: InstanceQuery & { waitMs: number }; response: PlatformInstanceView | null };
  /** A null team selects the shared instances. Pages are sorted by instance name. */
  'kimo.gateway.list': {
    request: ({ template: string } | { team: string | null }) & { after?: string };
    response: { items: PlatformInstanceView[]; more: boolean };
  };
  'kimo.gateway.extend': { request: InstanceQuery & { ttl?: string }; response: PlatformInstanceView };
  'kimo.gateway.deadline': { request: InstanceQuery & { notAfter: string | null; ttl?: string }; response: null };
  'kimo.gateway.stop': { request: InstanceQuery; response: null };
  'kimo.lifecycle-controller.pause': { request: { template: string; paused: boolean }; response: null };
  'kimo.lifecycle-controller.move-round-end': { request: { set: string; endAt: string }; response: null };
  'kimo.instance-controller.logs': { request: { name: string } & LogOptions; response: ContainerLog[] };
}

export type BusRequest<Subject extends keyof BusContracts> = BusContracts[Subject]['request'];
export type BusResponse<Subject extends keyof BusContracts> = BusContracts[Subject]['response'];

export interface RequestContext {
  readonly requestId?: string;
}

export interface EventContext extends RequestContext {
  /** How many times NATS has delivered this event, counting this time. */
  readonly attempt: number;
  /** The position in the event log of the instance's previous event, or 0 if there is no previous event. */
  readonly previous: number;
}

/** An event handler throws this error to have NATS deliver the event again after a delay. */
export class RetryLater extends Error {
  constructor(readonly delayMs: number) {
    super('retry later');
  }
}
