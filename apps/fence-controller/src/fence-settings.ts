import { Injectable } from '@nestjs/common';
import { CIDR_HINT, dnsLabel, isCidr } from '@kimo/api';
import { Env, ingressAddressSetting, routerPortsSetting } from '@kimo/service';
import type { Surroundings } from './policy';

@Injectable()
export class FenceSettings implements Surroundings {
  readonly clusterCidrs: readonly string[];
  readonly dnsCidrs: readonly string[];
  readonly ingressNamespace?: string;
  readonly ingressAddress?: string;
  readonly routerPorts: readonly number[];

  constructor(env: Env) {
    this.clusterCidrs = env.list('KIMO_CLUSTER_CIDRS', isCidr, CIDR_HINT);
    this.dnsCidrs = env.list('KIMO_DNS_CIDRS', isCidr, CIDR_HINT);
    this.ingressNamespace = env.checked('KIMO_INGRESS_NAMESPACE', dnsLabel);
    this.ingressAddress = ingressAddressSetting(env);
    this.routerPorts = Object.values(routerPortsSetting(env));
  }
}
