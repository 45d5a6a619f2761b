import { type IngressPorts, wildcardGateway, type Workspace } from '@kimo/cluster';
import type { KubeClient } from '@kimo/kube';
import { EnvReader, exposureSetting } from '@kimo/service';
import { namespacesOf } from './namespaces-and-roles';
import { applyManifests, type Manifest } from './manifests';
import { choosePublicPort, forwardFromLoopback, localDomain, WILDCARD_CERTIFICATE } from './public-ports';
import type { Settings } from './services';

const NAME = 'local-ingress';

/** Chooses Traefik's ports, or returns undefined for an exposure that needs no ingress controller. */
export async function localIngressPorts(settings: Settings): Promise<IngressPorts | undefined> {
  const exposure = exposureSetting(new EnvReader(settings));
  if (exposure !== 'ingress' && exposure !== 'gateway') return undefined;
  return {
    httpPort: await choosePublicPort(settings, 'KIMO_HTTP_PORT'),
    httpsPort: await choosePublicPort(settings, 'KIMO_HTTPS_PORT'),
  };
}

/**
 * Creates a Gateway and a wildcard certificate for the node's Traefik, proxies its ports from loopback, and returns the
 * settings with which the services use it.
 */
export async function openLocalIngress(
  workspace: Workspace,
  client: KubeClient,
  { address, ...ports }: IngressPorts & { address: string },
  settings: Settings,
): Promise<Settings> {
  const { namespace } = namespacesOf(settings);
  const domain = localDomain(settings);
  const { manifests, cert } = await wildcardGateway(namespace, NAME, domain, ports);
  await applyManifests(client, manifests as Manifest[]);
  workspace.write(WILDCARD_CERTIFICATE, cert);
  await forwardFromLoopback(workspace, address, [ports.httpPort, ports.httpsPort]);
  return {
    KIMO_DOMAIN: domain,
    KIMO_GATEWAY: `${namespace}/${NAME}`,
    ...(new EnvReader(settings).flag('KIMO_HTTPS') && { KIMO_TLS_SECRET: NAME }),
  };
}
