import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { RawConnection } from '@kimo/testing';
import { readCpuSeconds } from '../process-usage';
import { type Proxy, startHaproxy, startOrigin, startTraefik } from '../reference-proxies';
import type { ResultRow } from '../report';
import type { RouterContext } from '../router-context';
import { median } from '../statistics';
import { measureMs, runInterleaved, runTimes } from '../timing';
import { runWrk } from '../wrk';

const PATHS = ['kimo', 'haproxy', 'traefik', 'direct'] as const;
type Path = (typeof PATHS)[number];

const MIB = 2 ** 20;
const DOWNLOADS = 4;
const DOWNLOAD_MIB = 512;

/** `units` are requests, connections or MiB. */
interface Turn {
  readonly units: number;
  readonly perSecond: number;
  readonly p99Ms?: number;
}

type Turns = Record<Path, (Turn & { readonly cpuMicrosecondsEach?: number })[]>;

function serveDownload(socket: Socket, mebibyte: Buffer): void {
  let sent = 0;
  const sendMore = (): void => {
    while (sent++ < DOWNLOAD_MIB) if (!socket.write(mebibyte)) return;
    socket.end();
  };
  socket.once('data', () => {
    socket.write(`HTTP/1.1 200 OK\r\nContent-Length: ${DOWNLOAD_MIB * MIB}\r\nConnection: close\r\n\r\n`);
    socket.on('drain', sendMore);
    sendMore();
  });
}

/** Not with wrk, which reads 8 KiB at a time and would set the pace. */
async function download(port: number, host: string): Promise<void> {
  let bytes = 0;
  const onread = { buffer: Buffer.alloc(MIB), callback: (length: number) => (bytes += length) > 0 };
  const socket = connect({ host: '127.0.0.1', port, onread });
  socket.write(`GET / HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`);
  await once(socket, 'close');
  if (bytes < DOWNLOAD_MIB * MIB) throw new Error(`A download through port ${port} ended after ${bytes} bytes.`);
}

function rowsOf(
  turns: Turns,
  { measure, unit, figure }: Pick<ResultRow, 'measure' | 'unit'> & { figure: 'perSecond' | 'p99Ms' },
  target: { of: Path; text: string; isMet: (ratio: number) => boolean },
): ResultRow[] {
  const names = { haproxy: 'HAProxy', traefik: 'Traefik', direct: 'direct' };
  const medianOf = (path: Path): number => median(turns[path].map((turn) => turn[figure] ?? NaN));
  const kimo = medianOf('kimo');
  return (['traefik', 'haproxy', 'direct'] as const).map((path) => ({
    measure,
    nodes: 'simulated',
    unit,
    kimo,
    baseline: { value: medianOf(path), of: names[path] },
    ...(path === target.of && {
      target: { text: target.text, met: target.isMet(kimo / medianOf(path)) },
      detail: turns,
    }),
  }));
}

/** Kept-alive requests, new connections and downloads: through the router, HAProxy and Traefik, and with no proxy. */
export async function measureRouterTraffic(context: RouterContext): Promise<ResultRow[]> {
  const { options, stack, instances, workspace } = context;
  const [site, files] = [await instances.create(), await instances.create()];
  for (const instance of [site, files]) await instances.addPod(instance);
  startOrigin(workspace, 'origin', `127.0.0.1:${site.containerPort}`, 1_000);
  const mebibyte = Buffer.alloc(MIB);
  workspace.defer(await instances.listen(files, (socket) => serveDownload(socket, mebibyte)));

  const backends = Object.fromEntries(
    [site, files].map(({ httpHost, containerPort }) => [httpHost, `127.0.0.1:${containerPort}`]),
  );
  const router = await stack.addReplica('router');
  const proxies: Record<Exclude<Path, 'direct'>, Proxy> = {
    kimo: { port: router.routerPorts.http, pid: router.pid },
    haproxy: await startHaproxy(workspace, backends),
    traefik: await startTraefik(workspace, backends),
  };
  for (const [name, { port }] of Object.entries(proxies)) {
    const request = `GET / HTTP/1.1\r\nHost: ${site.httpHost}\r\nConnection: close\r\n\r\n`;
    await workspace.until(name, async () => {
      const connection = RawConnection.open(port).write(request);
      return (await connection.ended.finally(() => connection.socket.destroy())).endsWith('ok');
    });
  }

  /** The first round only warms each proxy up. */
  async function takeTurns(podPort: number, work: (port: number) => Promise<Turn>): Promise<Turns> {
    const turnOf = (path: Path) => async (): Promise<Turns[Path][number]> => {
      if (path === 'direct') return work(podPort);
      const { port, pid } = proxies[path];
      const cpuBefore = readCpuSeconds(pid);
      const turn = await work(port);
      return { ...turn, cpuMicrosecondsEach: ((readCpuSeconds(pid) - cpuBefore) * 1e6) / turn.units };
    };
    const tasks = Object.fromEntries(PATHS.map((path) => [path, turnOf(path)])) as Record<
      Path,
      ReturnType<typeof turnOf>
    >;
    await runInterleaved(1, tasks);
    return runInterleaved(options.rounds, tasks);
  }

  const requestTurns = (...headers: string[]): Promise<Turns> =>
    takeTurns(site.containerPort, async (port) => {
      const allHeaders = [`Host: ${site.httpHost}`, ...headers];
      const { requests, ...rates } = await runWrk(workspace, `http://127.0.0.1:${port}/`, allHeaders, options.seconds);
      return { units: requests, ...rates };
    });
  const keptAlive = await requestTurns();
  const connections = await requestTurns('Connection: close');
  const downloads = await takeTurns(files.containerPort, async (port) => {
    const ms = await measureMs(() => runTimes(DOWNLOADS, DOWNLOADS, () => download(port, files.httpHost)));
    return { units: DOWNLOADS * DOWNLOAD_MIB, perSecond: (DOWNLOADS * DOWNLOAD_MIB * 1_000) / ms };
  });

  const halfOfHaproxy = { of: 'haproxy', text: 'at least 0.5x', isMet: (ratio: number) => ratio >= 0.5 } as const;
  return [
    ...rowsOf(
      keptAlive,
      { measure: 'Router: requests on 64 kept-alive connections', unit: '/s', figure: 'perSecond' },
      { of: 'traefik', text: 'above 1x', isMet: (ratio) => ratio > 1 },
    ),
    ...rowsOf(
      keptAlive,
      { measure: 'Router: p99 of those requests', unit: 'ms', figure: 'p99Ms' },
      { of: 'traefik', text: 'below 1x', isMet: (ratio) => ratio < 1 },
    ),
    ...rowsOf(connections, { measure: 'Router: new connections', unit: '/s', figure: 'perSecond' }, halfOfHaproxy),
    ...rowsOf(
      downloads,
      { measure: `Router: MiB in ${DOWNLOADS} downloads`, unit: '/s', figure: 'perSecond' },
      halfOfHaproxy,
    ),
  ];
}
