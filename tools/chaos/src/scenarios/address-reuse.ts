import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type { InstanceView } from '@kimo/contracts';
import type { Replica, StackSettings } from '@kimo/stack';
import { LaggingApiProxy, until, type World } from '@kimo/testing';
import type { ScenarioReport } from '../scenario-run';
import type { SoakOptions } from './soak';

const ADDRESSES_PER_NODE = 6;
// An instance whose pod is gone holds a connection, so a player gives up after this time and tries again.
const CONNECTION_TIMEOUT_MS = 10_000;
const CONNECTION_INTERVAL_MS = 50;

/** The stack that this scenario needs, on real nodes. */
export const ADDRESS_REUSE_STACK: Omit<StackSettings, 'dir'> = {
  cluster: { fastDisk: true, nodeCount: 2, podAddresses: ADDRESSES_PER_NODE },
  env: { KIMO_EXPOSURE: 'router', KIMO_READS_PER_MINUTE: '0', KIMO_WRITES_PER_MINUTE: '0' },
};

type Figures = Record<'lifetimes' | 'reusedAddresses' | 'reachedOwnPod' | 'reachedNoPod' | 'reachedAnotherPod', number>;

const templateOn = (node: string): string => `reuse-${node}`;

/** Each pod answers with its own ticket, which tells whose pod a connection has reached. */
async function createTemplates(world: World): Promise<void> {
  const script = 'trap "exit 0" TERM; nc -ll -p 1337 -e echo "pod $KIMO_ENDPOINT_SHELL_TICKET" & wait';
  const container = { command: ['sh', '-c', script], ports: [{ name: 'shell', containerPort: 1337, expose: true }] };
  for (const { name } of world.cluster.nodes)
    await world.template(templateOn(name), { container, nodeSelector: { 'kubernetes.io/hostname': name } });
}

/** Starts an instance for every pod address of every node, each for a new team. */
function fillNodes(world: World, round: number): Promise<InstanceView[]> {
  const starts = world.cluster.nodes.flatMap(({ name }) =>
    Array.from({ length: ADDRESSES_PER_NODE }, (_, at) =>
      world.as({ team: `${name}-${round}-${at}` }).start(templateOn(name)),
    ),
  );
  return Promise.all(starts);
}

async function emptyNodes(world: World, instances: readonly InstanceView[]): Promise<void> {
  await Promise.all(instances.map(({ name }) => world.admin.delete(`/instances/${name}`)));
  await until(async () => (await world.pods.list({ metadataOnly: true })).length === 0);
}

async function podAddresses(world: World): Promise<string[]> {
  return (await world.pods.list()).flatMap(({ status }) => status?.podIP ?? []);
}

/** Connects once with the instance's ticket, and tells whose pod has answered. */
async function connectTo(router: Replica, { endpoints }: InstanceView): Promise<keyof Figures> {
  const ticket = endpoints[0]?.ticket;
  const socket = connect({
    host: router.host,
    port: router.routerPorts.tcp,
    signal: AbortSignal.timeout(CONNECTION_TIMEOUT_MS),
  });
  socket.write(`${ticket}\n`);
  const answered = /pod (\w+)/.exec(await text(socket).catch(() => ''))?.[1];
  if (!answered) return 'reachedNoPod';
  return answered === ticket ? 'reachedOwnPod' : 'reachedAnotherPod';
}

/**
 * In each round the router's watches stop, every instance is stopped, and other teams' instances take all of the pod
 * addresses. Half of the stopped instances' players connect throughout. The others connect only at the end, when the
 * router has had no reason to look at their pods again.
 */
export async function addressReuse(
  world: World,
  { lifetimes, log }: Pick<SoakOptions, 'lifetimes' | 'log'>,
): Promise<ScenarioReport<Figures>> {
  const figures: Figures = {
    lifetimes: 0,
    reusedAddresses: 0,
    reachedOwnPod: 0,
    reachedNoPod: 0,
    reachedAnotherPod: 0,
  };
  const { stack, cluster } = world;
  const api = await LaggingApiProxy.start(stack.kubeconfigOf('router'), undefined, cluster.nodeNetwork?.hostAddress);
  const router = await stack.addReplica('router', { KUBECONFIG: api.kubeconfig });
  const play = async (instance: InstanceView): Promise<keyof Figures> => {
    const outcome = await connectTo(router, instance);
    figures[outcome]++;
    return outcome;
  };
  try {
    await createTemplates(world);
    let instances = await fillNodes(world, 0);
    for (let round = 1; figures.lifetimes < lifetimes; round++) {
      const stopped = instances;
      await Promise.all(stopped.map((instance) => until(async () => (await play(instance)) === 'reachedOwnPod')));
      const oldAddresses = await podAddresses(world);
      api.hold();
      let isReplaced = false;
      const eagerPlayers = stopped
        .filter((_, at) => at % 2 === 0)
        .map(async (instance) => {
          while (!isReplaced) await Promise.all([play(instance), delay(CONNECTION_INTERVAL_MS)]);
        });
      instances = await emptyNodes(world, stopped)
        .then(() => fillNodes(world, round))
        .finally(() => (isReplaced = true));
      await Promise.all([...eagerPlayers, ...stopped.map(play)]);
      api.release();
      figures.lifetimes += stopped.length;
      figures.reusedAddresses += (await podAddresses(world)).filter((address) => oldAddresses.includes(address)).length;
      log?.(`${figures.lifetimes} lifetimes, ${figures.reachedAnotherPod} connections reached another team's pod`);
    }
    await emptyNodes(world, instances);
    return { findings: [], figures };
  } finally {
    await router.kill();
    api.close();
  }
}
