import type { Cluster } from '@kimo/cluster';
import type { Settings } from './services';

/** What an operator would tell the services about this cluster. */
export function clusterSettings(cluster: Cluster, simulated: boolean): Settings {
  const { clusterCidrs, dnsAddress, ingress, nodeAddress } = cluster;
  return {
    KIMO_CLUSTER_CIDRS: clusterCidrs.join(','),
    ...(dnsAddress && { KIMO_DNS_CIDRS: `${dnsAddress}/32` }),
    // A simulated pod answers nobody.
    ...(simulated && { KIMO_PROBE_TIMEOUT: '0s' }),
    ...(ingress && {
      KIMO_INGRESS_ADDRESS: nodeAddress,
      KIMO_INGRESS_CLASS: ingress.className,
      KIMO_HTTP_PORT: String(ingress.httpPort),
      KIMO_HTTPS_PORT: String(ingress.httpsPort),
    }),
  };
}
