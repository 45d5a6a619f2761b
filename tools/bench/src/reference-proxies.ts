import { freePort, type Workspace } from '@kimo/cluster';

/** A host name, and the address and port that a proxy sends it to. */
export type Backends = Readonly<Record<string, string>>;

export interface Proxy {
  readonly port: number;
  readonly pid: number | undefined;
}

const haproxyDefaults = (mode: string, maxConnections: number): string[] => [
  ...['global', `maxconn ${maxConnections}`],
  ...['defaults', `mode ${mode}`, 'timeout connect 10s', 'timeout client 1h', 'timeout server 1h'],
];

function startHaproxyWith(workspace: Workspace, name: string, lines: readonly string[]): number | undefined {
  return workspace.start(name, ['haproxy', '-db', '-f', workspace.write(`${name}.cfg`, `${lines.join('\n')}\n`)]).pid;
}

/** An HTTP server that answers every request with two bytes, so quickly that a proxy before it sets the pace. */
export function startOrigin(workspace: Workspace, name: string, addressAndPort: string, maxConnections: number): void {
  startHaproxyWith(workspace, name, [
    ...haproxyDefaults('http', maxConnections),
    ...[
      'frontend origin',
      `bind ${addressAndPort}`,
      'http-request return status 200 content-type text/plain string ok',
    ],
  ]);
}

/** HAProxy does what the router does: it chooses by the first request's Host, and then copies bytes. */
export async function startHaproxy(workspace: Workspace, backends: Backends): Promise<Proxy> {
  const port = await freePort();
  const pid = startHaproxyWith(workspace, 'haproxy', [
    ...haproxyDefaults('tcp', 1_000),
    ...['frontend players', `bind 127.0.0.1:${port}`, 'tcp-request inspect-delay 10s'],
    ...['tcp-request content accept if HTTP', 'use_backend %[req.hdr(host),lower]'],
    ...Object.entries(backends).flatMap(([host, address]) => [`backend ${host}`, `server pod ${address}`]),
  ]);
  return { port, pid };
}

/** Traefik with its defaults, and the routes that an Ingress would give it. */
export async function startTraefik(workspace: Workspace, backends: Backends): Promise<Proxy> {
  const port = await freePort();
  const byName = <T>(valueOf: (host: string, address: string, name: string) => T): Record<string, T> =>
    Object.fromEntries(
      Object.entries(backends).map(([host, address], at) => [`r${at}`, valueOf(host, address, `r${at}`)]),
    );
  const routes = workspace.write('traefik-routes.yaml', {
    http: {
      routers: byName((host, _, service) => ({ rule: `Host(\`${host}\`)`, service })),
      services: byName((_, address) => ({ loadBalancer: { servers: [{ url: `http://${address}` }] } })),
    },
  });
  const { pid } = workspace.start('traefik', [
    ...['traefik', '--global.checknewversion=false', '--global.sendanonymoususage=false'],
    ...[`--entrypoints.web.address=127.0.0.1:${port}`, `--providers.file.filename=${routes}`],
  ]);
  return { port, pid };
}
