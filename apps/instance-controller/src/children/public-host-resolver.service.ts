import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import type { ChallengeInstance } from '@kimo/crd';
import { type KubeNode, NODES, type ResourceCache } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { InformerFactory } from '@kimo/service';
import { InstanceControllerConfig } from '../instance-controller.config';
import { BlockedError } from '../observe/workload-report';

function addressesIfReady(node: KubeNode | undefined): { type: string; address: string }[] {
  const isReady = node?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  return (isReady && node?.status?.addresses) || [];
}

/** A cordoned node comes last, because it is likely to be removed soon. */
function byPreference(a: KubeNode, b: KubeNode): number {
  const rank = ({ spec }: KubeNode): number => Number(spec?.unschedulable ?? false);
  return rank(a) - rank(b) || (a.metadata.name < b.metadata.name ? -1 : 1);
}

/** Chooses the host at which players reach NodePorts. */
@Injectable()
export class PublicHostResolver {
  private readonly nodes?: ResourceCache<KubeNode>;

  constructor(
    informers: InformerFactory,
    private readonly config: InstanceControllerConfig,
  ) {
    if (config.publicHost) return;
    this.nodes = informers.watch(NODES, {
      trim: ({ metadata: { labels, annotations, ...metadata }, spec, status }) => ({
        metadata,
        spec: { unschedulable: spec?.unschedulable },
        status: {
          addresses: status?.addresses,
          conditions: status?.conditions?.filter(({ type }) => type === 'Ready'),
        },
      }),
    });
  }

  /** An instance keeps its `current` host for as long as a ready node has that address, or no node is ready. */
  resolve(current: string | undefined): string {
    if (this.config.publicHost) return this.config.publicHost;
    if (current && this.isReadyNode(current)) return current;
    const addresses = (this.nodes?.list() ?? []).sort(byPreference).flatMap(addressesIfReady);
    const found =
      addresses.find(({ type }) => type === 'ExternalIP') ?? addresses.find(({ type }) => type === 'InternalIP');
    const host = found?.address ?? current;
    if (host) return host;
    throw new BlockedError({ state: 'Creating', reason: 'NoNode', message: 'The cluster has no node that is ready.' });
  }

  /** Calls the listener when a node's addresses start or stop working. */
  onChange(listener: () => void): void {
    this.nodes?.onChange((node, { before, deleted }) => {
      if (deleted || !isSameJson(addressesIfReady(before), addressesIfReady(node))) listener();
    });
  }

  /** Whether one of the instance's NodePorts is published at a host that is not a ready node. */
  mayNeedNewHost({ status }: ChallengeInstance): boolean {
    // A routed port has a host name or a ticket.
    return status?.endpoints?.some(({ host, ticket }) => isIP(host) && !ticket && !this.isReadyNode(host)) ?? false;
  }

  private isReadyNode(host: string): boolean {
    return this.nodes?.list().some((node) => addressesIfReady(node).some(({ address }) => address === host)) ?? false;
  }
}
