import type { KubeObject } from './object-meta';
import {
  anyText,
  boolean,
  dnsName,
  duration,
  Field,
  integer,
  listOf,
  mapOf,
  objectListOf,
  objectOf,
  oneOf,
  port,
  quantity,
  text,
} from '@kimo/schema';
import { CheckSpec, CheckStatus, CheckTarget } from './check';
import { Condition } from './condition';
import { ContainerSpec } from './container';
import { FlagSecretRef, NameRef } from './references';

export const INSTANCE_MODES = ['shared', 'perTeam', 'perPlayer'] as const;
export type InstanceMode = (typeof INSTANCE_MODES)[number];

export class SharedSpec {
  @Field(boolean, 'Keeps the shared instance running, with no expiry, for as long as the template is open.')
  alwaysOn?: boolean;

  @Field(integer(1, 100), 'How many pods run the main container. Default: 1.')
  replicas?: number;
}

export class PowSpec {
  @Field(boolean, 'Whether a start needs proof of work.')
  enabled?: boolean;

  @Field(integer(1, 32), 'How many leading zero bits the hash must have. Each bit doubles the work. Default: 20.')
  difficulty?: number;

  @Field(oneOf(['sha256']), 'The hash. Default: sha256.')
  algorithm?: 'sha256';

  @Field(duration, 'How long a puzzle stays valid. Default: 5m.')
  ttl?: string;
}

export class PoolSpec {
  @Field(
    integer(0, 10_000),
    'How many spare instances to keep running. A start claims a spare instead of waiting for new pods.',
  )
  size?: number;
}

export class CaptureSpec {
  @Field(quantity, 'The most traffic that is kept for one instance. Default: 5Mi.')
  maxBytes?: string | number;
}

export class EgressRule {
  @Field(text(64), 'A range of addresses, such as 203.0.113.0/24.', { required: true })
  cidr!: string;

  @Field(port, 'One port. Default: all.')
  port?: number;

  @Field(oneOf(['tcp', 'udp']), 'Default: tcp with a port, and every protocol without one.')
  protocol?: 'tcp' | 'udp';
}

export class NetworkSpec {
  @Field(boolean, 'Allows traffic to DNS and the internet, except private ranges and the cluster.')
  allowEgress?: boolean;

  @Field(boolean, "Allows traffic to the ingress controller, for a bot that visits the instance's public URL.")
  allowIngressController?: boolean;

  @Field(objectListOf(EgressRule, 64), 'Further destinations that the pods may reach.')
  egress?: EgressRule[];
}

export class Toleration {
  @Field(text(317), 'The key of the taint. Empty matches every key.')
  key?: string;

  @Field(oneOf(['Equal', 'Exists']), 'Default: Equal.')
  operator?: 'Equal' | 'Exists';

  @Field(text(63), 'The value of the taint.')
  value?: string;

  @Field(oneOf(['NoSchedule', 'PreferNoSchedule', 'NoExecute']), 'The effect of the taint. Default: any.')
  effect?: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';

  @Field(integer(0), 'How long a NoExecute taint is tolerated. Default: for ever.')
  tolerationSeconds?: number;
}

export class TemplateSpec {
  @Field(text(256), 'The name shown to players. Default: the name of the template.')
  displayName?: string;

  @Field(text(16_384), 'Markdown shown to players.')
  description?: string;

  @Field(text(128), 'Shown to players, such as web or pwn.')
  category?: string;

  @Field(text(128), 'Shown to players, such as easy or hard.')
  difficulty?: string;

  @Field(integer(0), 'Shown to players.')
  points?: number;

  @Field(objectOf(FlagSecretRef), 'The Secret that holds the flag. The template is not ready until it exists.')
  flagSecretRef?: FlagSecretRef;

  @Field(oneOf(['static', 'perInstance']), "perInstance adds a random part inside the flag's braces. Default: static.")
  flagMode?: 'static' | 'perInstance';

  @Field(oneOf(INSTANCE_MODES), 'Who gets a copy: everyone the same one, each team, or each player. Default: perTeam.')
  instanceMode?: InstanceMode;

  @Field(objectOf(SharedSpec), 'Settings of shared mode.')
  shared?: SharedSpec;

  @Field(duration, 'How long an instance lives once it is Running, and what an extension gives. Default: 30m.')
  ttl?: string;

  @Field(duration, "The longest life that players' extensions can give. Default: four times the ttl.")
  maxLifetime?: string;

  @Field(duration, 'How long an instance may be Creating before it fails. Default: 5m.')
  startTimeout?: string;

  @Field(duration, 'How long an instance may be Pending before it fails. Default: 1h.')
  queueTimeout?: string;

  @Field(
    integer(0, 10_000),
    'The most instances, spares included, that hold a workload at once. Others queue. Absent or 0: no cap.',
  )
  maxInstances?: number;

  @Field(boolean, 'Refuses new starts. Live instances stay.')
  paused?: boolean;

  @Field(objectOf(PowSpec), 'Proof of work before a start.')
  pow?: PowSpec;

  @Field(objectOf(PoolSpec), 'A pool of spare instances that are started ahead of time.')
  pool?: PoolSpec;

  @Field(boolean, 'Pulls the images now, on every node that may run the template, so that no start waits for a pull.')
  prePull?: boolean;

  @Field(
    duration,
    'Removes the pods of an instance that has had no connection for this long, until the next connection.',
  )
  idleTimeout?: string;

  @Field(objectOf(CaptureSpec), "Keeps the bytes of players' connections. Needs the router.")
  capture?: CaptureSpec;

  @Field(objectOf(CheckSpec), 'A solver that proves that the challenge can be solved.')
  check?: CheckSpec;

  @Field(objectOf(NetworkSpec), "What the pods may reach besides the instance's own pods. Default: nothing.")
  network?: NetworkSpec;

  @Field(objectListOf(NameRef, 16), 'Secrets for pulling the images.')
  imagePullSecrets?: NameRef[];

  @Field(dnsName, 'A RuntimeClass for the pods, such as a sandbox.')
  runtimeClassName?: string;

  @Field(mapOf(text(63)), 'Labels that a node must have.')
  nodeSelector?: Record<string, string>;

  @Field(objectListOf(Toleration, 32), 'Taints that the pods tolerate.')
  tolerations?: Toleration[];

  @Field(objectOf(ContainerSpec), 'The main container.', { required: true })
  container!: ContainerSpec;

  @Field(objectListOf(ContainerSpec, 15), 'More containers, each in a pod of its own.')
  companions?: ContainerSpec[];
}

export class PrePullStatus {
  @Field(integer(0), 'How many nodes may run the template.', { required: true })
  nodes!: number;

  @Field(integer(0), 'How many of those nodes have pulled every image.', { required: true })
  pulled!: number;

  @Field(anyText, 'A digest of the images and the runtime that the progress describes.', { required: true })
  digest!: string;

  @Field(listOf(anyText), 'The start of the UID of each node that has pulled every image.')
  pulledOn?: string[];
}

export class TemplateStatus {
  @Field(boolean, 'Whether instances can start.')
  ready?: boolean;

  @Field(anyText, 'What to change, when the template is not ready or its gate holds back the newest revision.')
  message?: string;

  @Field(integer(0), 'Live instances, without spares.')
  instanceCount?: number;

  @Field(integer(0), 'Spares that can be claimed now.')
  readySpares?: number;

  @Field(anyText, 'The ControllerRevision that new instances start from.')
  revision?: string;

  @Field(anyText, 'A salted digest of the ConfigMap and Secret values that the revision covers.')
  contentDigest?: string;

  @Field(objectOf(PrePullStatus), 'The progress of prePull.')
  prePull?: PrePullStatus;

  @Field(objectOf(CheckTarget), 'What the next check runs. Absent without check, and while the spec has a problem.')
  checkTarget?: CheckTarget;

  @Field(objectOf(CheckStatus), 'The result of the latest check.')
  check?: CheckStatus;

  @Field(listOf(anyText), 'The instances that hold a slot under maxInstances.')
  slots?: string[];

  @Field(
    objectListOf(Condition, undefined, 'type'),
    'The Ready condition, ImagesPulled with prePull, and Solvable with check.',
  )
  conditions?: Condition[];
}

export interface ChallengeTemplate extends KubeObject {
  spec: TemplateSpec;
  status?: TemplateStatus;
}
