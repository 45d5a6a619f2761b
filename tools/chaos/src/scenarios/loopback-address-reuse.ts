import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { freePort } from '@kimo/cluster';
import type { Pod } from '@kimo/kube';
import {
  eventually,
  LaggingApiProxy,
  type LoopbackInstance,
  LoopbackInstances,
  RawConnection,
  type World,
} from '@kimo/testing';
import type { ScenarioReport } from '../scenario-run';

// From the start of a pod's deletion until another pod listens at its address. No kubelet is as quick.
const REUSE_AFTER_MS = 600;
// Long enough for the router to see many busy pods, and to rely on its watch in place of reads.
const BUSY_MS = 1_500;

type Figures = Record<'starts' | 'served' | 'triedAtReusedAddress' | 'misrouted', number>;

/** A team's instance, and a player who connects to it again and again, also after it has ended. */
interface Team {
  readonly instance: LoopbackInstance;
  readonly pod: Pod;
  readonly stopListening: () => Promise<unknown>;
  readonly player: { served: number; stop(): Promise<void> };
}

function startPlayer(port: number, { ticket, name }: LoopbackInstance): Team['player'] {
  let isPlaying = true;
  const counts = { served: 0 };
  const playing = (async (): Promise<void> => {
    while (isPlaying) {
      if ((await RawConnection.open(port).finish(`${ticket}\n${name}`)).endsWith(name)) counts.served++;
      await delay(100);
    }
  })();
  const stop = (): Promise<void> => {
    isPlaying = false;
    return playing;
  };
  return Object.assign(counts, { stop });
}

/**
 * Starts and stops instances in waves, each on the pod addresses of the wave before. The router's watches are delayed
 * from before a wave's deletion until its players have been turned away, and each pod checks whose connections it gets.
 * It needs a ROUTER_ONLY_STACK.
 */
export async function loopbackAddressReuse(
  world: World,
  { waves, addresses }: { waves: number; addresses: number },
): Promise<ScenarioReport<Figures>> {
  const figures: Figures = { starts: 0, served: 0, triedAtReusedAddress: 0, misrouted: 0 };
  const instances = new LoopbackInstances(world);
  const ports = await Promise.all(Array.from({ length: addresses }, () => freePort()));
  const api = await LaggingApiProxy.start(world.stack.kubeconfigOf('router'));
  const router = await world.stack.addReplica('router', { KUBECONFIG: api.kubeconfig });
  const port = router.routerPorts.tcp;

  async function start(containerPort: number): Promise<Team> {
    const instance = await instances.create({ containerPort, isServiceRefusing: true });
    const serve = (socket: Socket): void =>
      void new RawConnection(socket).ended.then((sender) => {
        if (sender && sender !== instance.name) figures.misrouted++;
        socket.end(instance.name);
      });
    const stopListening = await instances.listen(instance, serve);
    const pod = await instances.addPod(instance);
    figures.starts++;
    return { instance, pod, stopListening, player: startPlayer(port, instance) };
  }

  async function end({ instance, pod, stopListening }: Team): Promise<void> {
    await world.pods.delete(pod);
    await Promise.all([instances.delete(instance), stopListening(), delay(REUSE_AFTER_MS)]);
  }

  async function retire({ player }: Team): Promise<void> {
    await player.stop();
    figures.served += player.served;
  }

  async function replace(team: Team): Promise<Team> {
    await end(team);
    const next = await start(team.instance.containerPort);
    await RawConnection.open(port).finish(`${team.instance.ticket}\n${team.instance.name}`);
    figures.triedAtReusedAddress++;
    await retire(team);
    return next;
  }

  let teams = await Promise.all(ports.map(start));
  try {
    for (let wave = 1; wave <= waves; wave++) {
      await eventually(() => teams.every(({ player }) => player.served > 0));
      if (wave === waves) break;
      if (wave % 2 === 0) await delay(BUSY_MS);
      api.hold();
      teams = await Promise.all(teams.map(replace));
      api.release();
    }
  } finally {
    await Promise.all(teams.map((team) => retire(team).then(() => end(team))));
    await router.stop();
    api.close();
  }
  return { findings: [], figures };
}
