import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packageRoot } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { activityLeaseName, claimableRevisionOf, LABELS, ledgerName, ROUTER_TICKET_PROMPT } from '@kimo/domain';
import { KubeClient, LEASES } from '@kimo/kube';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { scriptContainer } from '../workloads/containers';
import { endpointOf } from '../workloads/player';

const kimo = useKimo({ env: { KIMO_EXPOSURE: 'router' }, replicas: { router: 2, 'instance-controller': 2 } });

const SHELL = 'nc -ll -p 1337 -e sh & wait';
const PORTS = [{ name: 'shell', containerPort: 1337, expose: true }];
const SLEEPY: TemplateOverrides = { idleTimeout: '2s', container: scriptContainer(SHELL, { ports: PORTS }) };

async function start(template: string, overrides?: TemplateOverrides): Promise<InstanceView> {
  await kimo.template(template, { ...SLEEPY, ...overrides });
  return kimo.as({ team: template }).start(template);
}

/** A connection to the instance's shell through one replica of the router. It is never retried. */
function openShell(instance: InstanceView, replica = 0): Socket {
  const { host, routerPorts } = kimo.stack.replica('router', replica);
  const socket = connect({ host, port: routerPorts.tcp });
  socket.write(`${endpointOf(instance, 'shell').ticket}\n`);
  return socket;
}

async function run(socket: Socket, script: string): Promise<string> {
  socket.write(`${script}; exit\n`);
  return (await text(socket)).replace(ROUTER_TICKET_PROMPT, '').trim();
}

/** Resolves once the shell has answered. The instance then has an open connection, and stays awake. */
async function holdShell(instance: InstanceView, replica = 0): Promise<Socket> {
  const socket = openShell(instance, replica).on('error', () => undefined);
  let heard = '';
  socket.on('data', (chunk) => (heard += String(chunk))).write('echo held\n');
  await until(() => heard.includes('held'));
  return socket;
}

const eventCountOf = async ({ name }: InstanceView): Promise<number | undefined> =>
  (await kimo.instances.get(name))?.status?.sequence;
const viewOf = async ({ name }: InstanceView): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
const podsOf = async ({ name }: { name: string }): Promise<string[]> =>
  (await kimo.pods.list({ labelSelector: `${LABELS.instance}=${name}` })).map(({ metadata }) => metadata.name);
// This asks Kubernetes, because the gateway cannot check a token while NATS is away.
const losesItsPods = ({ name }: InstanceView): Promise<unknown> =>
  until(async () => (await kimo.instances.get(name))?.status?.asleep && (await podsOf({ name })).length === 0);
const leaseNameOf = async ({ name }: InstanceView): Promise<string> =>
  activityLeaseName((await until(() => kimo.instances.get(name))).metadata.uid);

// Every test runs under the policy that an install has.
beforeAll(() => kimo.kubectl(['apply', '-f', join(packageRoot(), 'k8s/base/router/lease-policy.yaml')]));

describe('with every service up', () => {
  it.concurrent('sleeps and wakes on a fresh file system, and nothing else about it changes', async () => {
    await kimo.secret('flag', 'flag{dream}');
    // The pod takes longer to start than its restartAfter, and waits for a companion.
    const slow = { ports: PORTS, flag: { env: 'FLAG' }, restartAfter: '1s', dependsOn: ['db'] };
    const instance = await start('dreamer', {
      flagSecretRef: { name: 'flag' },
      flagMode: 'perInstance',
      container: scriptContainer(`sleep 2; ${SHELL}`, slow),
      companions: [
        scriptContainer('nc -ll -p 5432 -e echo rows & wait', {
          name: 'db',
          ports: [{ name: 'db', containerPort: 5432 }],
        }),
      ],
    });
    const events = await eventCountOf(instance);
    const flag = await run(openShell(instance), 'touch /tmp/note && echo $FLAG');
    expect(flag).toMatch(/^flag\{dream.+\}$/);

    await losesItsPods(instance);
    await eventually(async () => expect(await viewOf(instance)).toEqual({ ...instance, asleep: true }));

    const script = 'echo $FLAG $(ls /tmp) $(nc db 5432 </dev/null)';
    const replies = await Promise.all([0, 1].map((replica) => run(openShell(instance, replica), script)));
    expect(replies).toEqual([`${flag} rows`, `${flag} rows`]);
    const shell = await holdShell(instance);
    await until(async () => !(await kimo.instances.get(instance.name))?.status?.wakingSince);
    await eventually(async () => expect(await viewOf(instance)).toEqual(instance));
    expect(await eventCountOf(instance)).toBe(events);
    shell.destroy();
  });

  it.concurrent('serves a connection that comes while it falls asleep, and one while its pods go', async () => {
    const instance = await start('dozer');
    const events = await eventCountOf(instance);
    await until(async () => (await viewOf(instance)).asleep);
    const first = openShell(instance);
    first.write('sleep 3\n');
    expect(await run(first, 'echo served')).toBe('served');

    const labelSelector = `${LABELS.instance}=${instance.name}`;
    await until(async () =>
      (await kimo.deployments.list({ labelSelector })).every(({ metadata }) => metadata.deletionTimestamp),
    );
    expect(await run(openShell(instance, 1), 'echo served')).toBe('served');
    expect(await eventCountOf(instance)).toBe(events);
  });

  it.concurrent('is extended without waking, is woken by a reset, and expires in its sleep', async () => {
    const instance = await start('napper');
    const [owner, path] = [kimo.as({ team: 'napper' }), `/instances/${instance.name}`];
    const lease = await leaseNameOf(instance);
    await losesItsPods(instance);
    const extended = (await owner.patch<InstanceView>(`${path}/extend`)).body;
    expect([extended.asleep, extended.expiresAt === instance.expiresAt]).toEqual([true, false]);

    const reset = await owner.post(`${path}/reset?wait=120s`);
    expect(reset.body).toMatchObject({ phase: 'Running', asleep: false, endpoints: instance.endpoints });

    await until(async () => (await viewOf(instance)).asleep);
    await kimo.admin.patch(`${path}/extend`, { ttl: '1s' });
    await eventually(async () => expect(await kimo.leftovers(instance.name)).toEqual([]));
    await until(async () => !(await kimo.api(LEASES).get(lease)));
    await eventually(() => expect(kimo.webhook.kindsOf(instance.name).at(-1)).toBe('expired'));
    expect(kimo.webhook.kindsOf(instance.name)).not.toContain('unhealthy');
  });
});

describe('with parts of KIMO failing', () => {
  let busy: InstanceView;
  let shell: Socket;

  it('keeps a spare awake, and an instance with a silent connection on either replica', async () => {
    await kimo.template('pooled', { ...SLEEPY, pool: { size: 1 } });
    const spare = await until(async () => (await kimo.instances.list()).find(claimableRevisionOf));
    busy = await start('busy');
    shell = await holdShell(busy, 1);
    const pods = await podsOf(busy);

    // An idle instance that starts later shows that both have had the time to fall asleep.
    await losesItsPods(await start('idle'));
    expect([(await viewOf(busy)).asleep, await podsOf(busy)]).toEqual([false, pods]);
    expect(await podsOf(spare.metadata)).toHaveLength(1);
  });

  it('lets the router renew an activity Lease, and change nothing else', async () => {
    const patch = (resource: string, body: object): Promise<string> => {
      const path = `/apis/${resource.replace('/NS/', `/namespaces/${kimo.stack.namespace}/`)}`;
      const router = KubeClient.fromFile(kimo.stack.kubeconfigOf('router'));
      return router
        .json<string>({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' })
        .finally(() => router.close());
    };
    const leases = 'coordination.k8s.io/v1/NS/leases';
    const [activity, ledger] = [await leaseNameOf(busy), ledgerName({ templateRef: 'busy', team: 'busy' })];
    await expect(patch(`${leases}/${ledger}`, { spec: { holderIdentity: 'x' } })).rejects.toThrow('only renew');
    for (const metadata of [
      { labels: { [LABELS.ledger]: 'true' } },
      { finalizers: ['kimo.io/x'] },
      { ownerReferences: null },
    ])
      await expect(patch(`${leases}/${activity}`, { metadata })).rejects.toThrow('only renew');
    await expect(patch(`kimo.kimo.io/v1alpha1/NS/challengeinstances/${busy.name}`, {})).rejects.toThrow('forbidden');
  });

  it('sleeps once the replica with its connection has died, and wakes while NATS is away', async () => {
    await Promise.all([kimo.stack.replica('router', 1).kill(), kimo.stack.nats.kill()]);
    shell.destroy();
    await losesItsPods(busy);
    expect(await run(openShell(busy), 'echo awake')).toBe('awake');
  });
});
