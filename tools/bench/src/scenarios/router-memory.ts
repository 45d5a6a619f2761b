import { setTimeout as delay } from 'node:timers/promises';
import { freePort } from '@kimo/cluster';
import { RawConnection } from '@kimo/testing';
import { countOpenFiles, readOpenFileLimit, readResidentMemoryMib } from '../process-usage';
import { startOrigin } from '../reference-proxies';
import type { ResultRow } from '../report';
import type { RouterContext } from '../router-context';
import { runTimes } from '../timing';

const CONNECTIONS_PER_INSTANCE = 2;
const TARGET_MIB = 300;
// For the router's connections to the API server and NATS.
const SPARE_FILES = 200;
// V8 gives memory back only once the process has been idle for a while.
const SETTLE_SECONDS = 60;
const SETTLED_RATIO = 1.1;

/** The router and HAProxy both need two file descriptors for each connection, and HAProxy does not start without them. */
const maxProxied = (pid: number | undefined): number => Math.floor((readOpenFileLimit(pid) - SPARE_FILES) / 2);

/** The least memory that the process holds within SETTLE_SECONDS, or the first figure that is `enough`. */
async function settledMemoryMib(pid: number | undefined, enough = 0): Promise<number> {
  let least = readResidentMemoryMib(pid);
  for (let second = 0; second < SETTLE_SECONDS && least > enough; second++) {
    await delay(1_000);
    least = Math.min(least, readResidentMemoryMib(pid));
  }
  return least;
}

/** The router's memory with two open connections to each of many instances, and after they have closed. */
export async function measureRouterMemory(context: RouterContext): Promise<ResultRow[]> {
  const { options, log, stack, instances, workspace } = context;
  const wanted = CONNECTIONS_PER_INSTANCE * options.large;
  // One server stands in for every pod and Service. The router cannot tell, and it saves 5,000 listeners.
  const containerPort = await freePort();
  startOrigin(workspace, 'origin', `127.0.0.1:${containerPort}`, Math.min(wanted + 100, maxProxied(process.pid)));
  log(`Creating ${options.large} instances`);
  const hosts = await runTimes(options.large, 16, async () => {
    const instance = await instances.create({ containerPort });
    await instances.addPod(instance);
    return instance.httpHost;
  });
  const { pid, routerPorts } = await stack.addReplica('router');
  const before = { mib: await settledMemoryMib(pid), files: countOpenFiles(pid) };

  const count = Math.min(wanted, maxProxied(pid));
  const connections = await runTimes(count, 32, async (index) => {
    const connection = RawConnection.open(routerPorts.http);
    await connection.write(`GET / HTTP/1.1\r\nHost: ${hosts[index % hosts.length]}\r\n\r\n`).waitFor('\r\n\r\nok');
    return connection;
  });
  await delay(2_000);
  const open = { mib: readResidentMemoryMib(pid), files: countOpenFiles(pid) };
  if (open.files < 2 * count) throw new Error(`The router has only ${open.files} files open for ${count} connections.`);
  for (const { socket } of connections) socket.destroy();
  const after = { mib: await settledMemoryMib(pid, SETTLED_RATIO * before.mib), files: countOpenFiles(pid) };

  const shortfall = count < wanted ? `, scaled from the ${count} that ulimit -n allows` : '';
  const scaledMib = before.mib + ((open.mib - before.mib) * wanted) / count;
  return [
    {
      measure: `Router: memory with ${wanted} connections to ${options.large} instances${shortfall}`,
      nodes: 'simulated',
      unit: 'MiB',
      kimo: scaledMib,
      target: { text: `at most ${TARGET_MIB} MiB`, met: scaledMib <= TARGET_MIB },
      detail: { count, before, open, after },
    },
    {
      measure: 'Router: memory once they have closed',
      nodes: 'simulated',
      unit: 'MiB',
      kimo: after.mib,
      baseline: { value: before.mib, of: 'before' },
      target: {
        text: `at most ${SETTLED_RATIO}x`,
        met: after.mib <= SETTLED_RATIO * before.mib && after.files < before.files + SPARE_FILES,
      },
    },
  ];
}
