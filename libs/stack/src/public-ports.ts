import { freePort, type Workspace } from '@kimo/cluster';
import { EnvReader, SettingError } from '@kimo/service';
import type { Settings } from './services';
import { startTcpProxy } from './tcp-proxy';

/** The file in a stack's directory that a client must trust for HTTPS and TLS ports. */
export const WILDCARD_CERTIFICATE = 'router.crt';

/** Browsers and curl resolve any name under localhost to loopback, without DNS. */
export function localDomain(settings: Settings): string {
  return settings.KIMO_DOMAIN || 'kimo.localhost';
}

/** The port that the setting `name` asks for, or else any free port. */
export async function choosePublicPort(settings: Settings, name: string): Promise<number> {
  const wanted = new EnvReader(settings).port(name);
  const port = await freePort(wanted);
  if (wanted && port !== wanted) throw new SettingError(name, `must be a free port, and ${wanted} is in use`);
  return port;
}

/** Pods and players use the same URL, so each public port has the same number on the node and on loopback. */
export async function forwardFromLoopback(
  workspace: Workspace,
  nodeAddress: string,
  ports: readonly number[],
): Promise<void> {
  for (const port of ports)
    workspace.defer(await startTcpProxy({ host: '127.0.0.1', port }, { host: nodeAddress, port }));
}
