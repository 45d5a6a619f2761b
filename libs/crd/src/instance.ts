import type { KubeObject } from './object-meta';
import {
  anyText,
  boolean,
  duration,
  Field,
  integer,
  mapOf,
  objectListOf,
  objectOf,
  oneOf,
  ownerId,
  port,
  resourceName,
  text,
  time,
} from '@kimo/schema';
import { Condition } from './condition';
import { type Protocol, PROTOCOLS } from './container';
import { FlagSecretRef } from './references';

export const WORKLOAD_STATES = ['Pending', 'Creating', 'Running', 'Unhealthy'] as const;
export type WorkloadState = (typeof WORKLOAD_STATES)[number];

export const PHASES = [...WORKLOAD_STATES, 'Expiring', 'Expired', 'Terminating', 'Failed'] as const;
export type Phase = (typeof PHASES)[number];

export const EVENT_KINDS = [
  'pending',
  'creating',
  'running',
  'unhealthy',
  'expiring',
  'extended',
  'reset',
  'expired',
  'failed',
  'deleted',
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

const IMMUTABLE = [{ rule: 'self == oldSelf', message: 'cannot change once it is set' }];
const NEVER_DECREASES = [{ rule: 'self >= oldSelf', message: 'cannot go down' }];

export class InstanceSpec {
  @Field(resourceName, 'The ChallengeTemplate to run.', { required: true, rules: IMMUTABLE })
  templateRef!: string;

  @Field(ownerId, 'The team that owns the instance. Absent on spares and shared instances, and fixed once set.', {
    rules: IMMUTABLE,
  })
  team?: string;

  @Field(ownerId, 'The player who started the instance. In perPlayer mode this player owns the instance.', {
    rules: IMMUTABLE,
  })
  player?: string;

  @Field(text(256), "The team's name, for people to read. Never used as identity.")
  teamName?: string;

  @Field(text(256), "The player's name, for people to read. Never used as identity.")
  playerName?: string;

  @Field(duration, "Replaces the template's ttl.")
  ttlOverride?: string;

  @Field(time, 'The latest time at which the instance expires, whatever else is set.')
  notAfter?: string;

  @Field(objectOf(FlagSecretRef), "A flag for this instance alone, used unchanged in place of the template's flag.")
  flagSecretRef?: FlagSecretRef;

  @Field(
    boolean,
    "An admin's trial run: hidden from players, outside the team's quota, and alive while the template is closed.",
  )
  preview?: boolean;

  @Field(boolean, 'The platform shows it to every team, so it is outside the quota and its flag counts for all.')
  forAllTeams?: boolean;

  @Field(anyText, 'Makes this the hidden instance of a check, and names the ControllerRevision that it runs.', {
    rules: IMMUTABLE,
  })
  checkRevision?: string;

  @Field(time, 'When the instance was claimed from the pool. The ttl runs from then.')
  claimedAt?: string;

  @Field(time, 'When the instance was last extended. The instance expires one ttl later, within maxLifetime.')
  extendedAt?: string;

  @Field(time, 'An exact expiry that an extension set. Overrides extendedAt and maxLifetime.')
  extendedUntil?: string;

  @Field(integer(0, 1_000_000), 'How many times the instance was extended. Each increase records an extended event.', {
    rules: NEVER_DECREASES,
  })
  extendCount?: number;

  @Field(integer(0, 1_000_000), 'Raise this number to replace the pods with pods of the newest revision.', {
    rules: NEVER_DECREASES,
  })
  resetCount?: number;
}

export class Endpoint {
  @Field(anyText, 'The name of the port.', { required: true })
  name!: string;

  @Field(oneOf(PROTOCOLS), "The port's protocol.", { required: true })
  protocol!: Protocol;

  @Field(anyText, 'The public host.', { required: true })
  host!: string;

  @Field(port, 'The public port.', { required: true })
  port!: number;

  @Field(anyText, 'The address as a URL.', { required: true })
  url!: string;

  @Field(anyText, 'What a player pastes: the URL, or a command.', { required: true })
  connect!: string;

  @Field(anyText, "The line that a player sends first to the router's TCP port, to choose this endpoint.")
  ticket?: string;
}

export class RoutedPort {
  @Field(anyText, 'The name of the port, as in endpoints.', { required: true })
  name!: string;

  @Field(anyText, 'The container that listens.', { required: true })
  container!: string;

  @Field(port, 'The port that the container and its Service listen on.', { required: true })
  containerPort!: number;

  @Field(anyText, "The cluster IP address of the port's Service.", { required: true })
  serviceAddress!: string;
}

export class RoutingStatus {
  @Field(objectListOf(RoutedPort), 'The ports that the router carries.', { required: true })
  ports!: RoutedPort[];

  @Field(anyText, 'How long the router holds a connection while the instance starts or wakes.', { required: true })
  startTimeout!: string;

  @Field(anyText, 'How long the instance may have no connection before it sleeps.')
  idleTimeout?: string;

  @Field(integer(1), 'How many bytes of traffic the router captures.')
  captureBytes?: number;
}

export class WorkloadStatus {
  @Field(oneOf(WORKLOAD_STATES), 'The state of the pods, regardless of expiry.', { required: true })
  state!: WorkloadState;

  @Field(time, 'When the workload entered this state.', { required: true })
  since!: string;

  @Field(anyText, 'Why the workload is in this state, as one stable word for programs.')
  reason?: string;

  @Field(anyText, 'Why the workload is in this state, as a sentence for people.')
  message?: string;
}

export class EndCause {
  @Field(time, 'When the instance ended.', { required: true })
  at!: string;

  @Field(anyText, 'The cause, as one stable word for programs.', { required: true })
  reason!: string;

  @Field(anyText, 'The cause, as a sentence for people.', { required: true })
  message!: string;
}

export class RestartRecord {
  @Field(time, 'When KIMO saw that the pod had to be replaced.', { required: true })
  at!: string;

  @Field(anyText, 'The cause, as one stable word for programs.', { required: true })
  reason!: string;

  @Field(anyText, 'The cause, as a sentence for people.', { required: true })
  message!: string;

  @Field(anyText, 'The pod that was replaced.', { required: true })
  podName!: string;
}

export class IssuedFlag {
  @Field(anyText, "The flag's SHA-256 digest.", { required: true })
  digest!: string;

  @Field(time, 'When the instance got the flag.', { required: true })
  issuedAt!: string;

  @Field(oneOf(['team', 'player']), "Whom the flag was made for. Absent on the template's static flag.")
  uniqueTo?: 'team' | 'player';
}

export class RecordedEvent {
  @Field(integer(1), "The event's number among the events of this instance, from 1.", { required: true })
  sequence!: number;

  @Field(oneOf(EVENT_KINDS), 'What happened.', { required: true })
  kind!: EventKind;

  @Field(time, 'When the event happened.', { required: true })
  time!: string;

  @Field(oneOf(PHASES), "The instance's phase when the event happened.", { required: true })
  phase!: Phase;

  @Field(anyText, "The instance's reason when the event happened.")
  reason?: string;

  @Field(anyText, "The instance's message when the event happened.")
  message?: string;

  @Field(time, "The instance's startedAt when the event happened.")
  startedAt?: string;

  @Field(time, "The instance's expiresAt when the event happened.")
  expiresAt?: string;
}

export class InstanceStatus {
  @Field(oneOf(PHASES), "The instance's current phase.")
  phase?: Phase;

  @Field(anyText, 'Why the instance is in this phase, as one stable word for programs.')
  reason?: string;

  @Field(anyText, 'Why the instance is in this phase, as a sentence for people.')
  message?: string;

  @Field(anyText, 'The first public address: a URL for http, else host:port.')
  endpoint?: string;

  @Field(objectListOf(Endpoint), 'Every public address.')
  endpoints?: Endpoint[];

  @Field(objectOf(RoutingStatus), 'What the router needs in order to carry connections to the instance.')
  routing?: RoutingStatus;

  @Field(boolean, 'Whether the pods were removed after idleTimeout. The next connection brings them back.')
  asleep?: boolean;

  @Field(time, 'When the instance fell asleep.')
  asleepSince?: string;

  @Field(time, 'When a connection woke the instance. Absent once the new pods are ready.')
  wakingSince?: string;

  @Field(time, 'When the instance first became Running, or was claimed.')
  startedAt?: string;

  @Field(time, 'When the instance expires.')
  expiresAt?: string;

  @Field(time, "When the rounds that keep the instance's template open end. Limits expiresAt.")
  closesAt?: string;

  @Field(anyText, 'A pod of the main container, and a ready one if there is any.')
  podName?: string;

  @Field(objectOf(RestartRecord), 'The latest replacement of a pod since the last reset, and its cause.')
  lastRestart?: RestartRecord;

  @Field(
    objectListOf(Endpoint),
    "The addresses in the pods' variables, if the instance has moved to another host since.",
  )
  podEndpoints?: Endpoint[];

  @Field(anyText, 'The ControllerRevision that the instance runs.')
  templateRevision?: string;

  @Field(anyText, "The UID of the instance's template. The instance ends when that template is deleted.")
  templateUid?: string;

  @Field(anyText, 'The ttl of the revision that the instance started with. Absent on an always-on instance.')
  ttl?: string;

  @Field(anyText, 'The maxLifetime of the revision that the instance started with.')
  maxLifetime?: string;

  @Field(objectOf(WorkloadStatus), 'The state of the pods, as the instance controller last observed them.')
  workload?: WorkloadStatus;

  @Field(objectOf(EndCause), 'Why the instance failed.')
  failure?: EndCause;

  @Field(objectOf(EndCause), 'Why the instance was ended before its expiry.')
  cutShort?: EndCause;

  @Field(anyText, "The end of a failed instance's logs, with flags masked.")
  logTail?: string;

  @Field(anyText, 'The SHA-256 digest of the per-instance flag.')
  flagDigest?: string;

  @Field(objectListOf(IssuedFlag), 'The flags that the instance has had. The last one is its present flag.')
  issuedFlags?: IssuedFlag[];

  @Field(mapOf(anyText), "The cluster IP address that each container's name resolves to.")
  addresses?: Record<string, string>;

  @Field(
    mapOf(integer(0)),
    'For each pod, how many crashes are ignored because they came before the other containers were ready.',
  )
  ignoredCrashes?: Record<string, number>;

  @Field(integer(0), 'The last spec.extendCount for which an event was recorded.')
  extendCount?: number;

  @Field(integer(0), 'The last spec.resetCount for which an event was recorded.')
  resetCount?: number;

  @Field(integer(0), 'The spec.resetCount at which templateRevision was chosen.')
  revisionResetCount?: number;

  @Field(integer(0), 'The sequence number of the latest event.')
  sequence?: number;

  @Field(objectListOf(RecordedEvent), 'Recent events. An event stays here at least until it is in the event log.')
  events?: RecordedEvent[];

  @Field(objectListOf(Condition, undefined, 'type'), 'The Ready, Reachable and Released conditions.')
  conditions?: Condition[];
}

export interface ChallengeInstance extends KubeObject {
  spec: InstanceSpec;
  status?: InstanceStatus;
}
