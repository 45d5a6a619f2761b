import type { KubeObject } from './object-meta';
import { anyText, boolean, dnsLabel, Field, objectListOf, oneOf, port, resourceName } from '@kimo/schema';
import { Condition } from './condition';
import { EgressRule } from './template';

export class IngressRule {
  @Field(dnsLabel, 'The container that listens.', { required: true })
  container!: string;

  @Field(port, 'The port that the container listens on.', { required: true })
  port!: number;

  @Field(oneOf(['tcp', 'udp']), "The port's protocol. Default: tcp.")
  protocol?: 'tcp' | 'udp';

  @Field(boolean, 'Opens the port to the router only. Default: false, which opens it to any source.')
  routerOnly?: boolean;
}

export class FenceSpec {
  @Field(resourceName, 'The ChallengeInstance whose pods are fenced.', { required: true })
  instanceRef!: string;

  @Field(objectListOf(IngressRule, 512), 'Ports that are open to players.')
  ingress?: IngressRule[];

  @Field(boolean, 'Allows traffic to DNS and the internet, except private ranges and the cluster.')
  allowEgress?: boolean;

  @Field(boolean, 'Allows traffic to the router or the ingress controller.')
  allowIngressController?: boolean;

  @Field(objectListOf(EgressRule, 64), 'Further destinations that the pods may reach.')
  egress?: EgressRule[];
}

export class FenceStatus {
  @Field(
    boolean,
    "Whether the fence's policies and the default-deny policy are stored. Kubernetes does not report whether they are enforced.",
  )
  applied?: boolean;

  @Field(anyText, 'Why the fence is not applied, or which part of the fence has no effect.')
  message?: string;

  @Field(objectListOf(Condition, undefined, 'type'), 'The Applied condition.')
  conditions?: Condition[];
}

export interface NetworkFence extends KubeObject {
  spec: FenceSpec;
  status?: FenceStatus;
}
