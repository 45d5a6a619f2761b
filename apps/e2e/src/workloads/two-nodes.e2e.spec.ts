import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceView } from '@kimo/contracts';
import type { Pod } from '@kimo/kube';
import { WILDCARD_CERTIFICATE, type Settings } from '@kimo/stack';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT, PAGE, reachedFrom, scriptContainer } from './containers';
import { endpointOf, talk, visit } from './player';

// Traefik, DNS and the API server are on the first node, so a pod on the second reaches them only across nodes.
const [FIRST, SECOND] = ['kimo', 'kimo-2'];
const OUTSIDE = '203.0.113.10';

const kimo = useKimo({
  nodes: 2,
  cluster: { ingress: true },
  env: { ...LONG_PROBE_TIMEOUT, KIMO_EXPOSURE: 'ingress', KIMO_WAIT_FOR_FENCE: 'true' },
});

const HTTP = { name: 'http', containerPort: 8080, expose: true };
const SHELL = { name: 'shell', containerPort: 1337, expose: true };
const SERVERS = 'nc -ll -p 9000 -e true & nc -ll -p 1337 -e echo shell & httpd -f -p 8080 -h /www';

const onNode = (name: string): TemplateOverrides => ({ nodeSelector: { 'kubernetes.io/hostname': name } });
const addressOf = (node: string): string => kimo.cluster.nodes.find(({ name }) => name === node)?.address ?? '';
const certificate = (): string => readFileSync(join(kimo.stack.dir, WILDCARD_CERTIFICATE), 'utf8');

async function start(template: string, overrides: TemplateOverrides): Promise<InstanceView> {
  await kimo.template(template, overrides);
  return kimo.as({ team: template }).start(template);
}

async function reconfigure(settings: Settings): Promise<void> {
  const services = ['template-controller', 'instance-controller'] as const;
  await Promise.all(services.map((service) => kimo.stack.replica(service).restart(settings)));
}

describe('the fence', () => {
  let neighbour: InstanceView;
  let pods: Record<'neighbour' | 'closed' | 'online', Pod>;
  let targets: Record<string, string>;

  beforeAll(async () => {
    const ports = [HTTP, SHELL, { name: 'debug', containerPort: 9000 }];
    const [first, closed, online] = await Promise.all([
      start('neighbour', { ...onNode(FIRST), container: scriptContainer(SERVERS, { ports }) }),
      start('closed', onNode(SECOND)),
      start('online', { ...onNode(SECOND), network: { allowEgress: true } }),
      kimo.cluster.addOutsideHost(OUTSIDE),
    ]);
    neighbour = first;
    pods = {
      neighbour: await kimo.podOf(neighbour.name),
      closed: await kimo.podOf(closed.name),
      online: await kimo.podOf(online.name),
    };
    const { securityContext, containers = [] } = pods.closed.spec ?? {};
    const unfenced = containers.map(({ name, image, securityContext }) => ({ name, image, securityContext }));
    await kimo.pods.create({
      metadata: { name: 'control' },
      spec: { nodeName: SECOND, securityContext, containers: unfenced },
    });
    const apiService = await kimo.kubectl(['get', '-n=default', 'service/kubernetes', '-o=jsonpath={.spec.clusterIP}']);
    const { port } = endpointOf(neighbour, 'shell');
    targets = {
      apiService: `${apiService} 443`,
      dns: `${kimo.cluster.dnsAddress} 53`,
      neighbourPod: `${pods.neighbour.status?.podIP} 8080`,
      otherKubelet: `${addressOf(FIRST)} 10250`,
      otherNodePort: `${addressOf(FIRST)} ${port}`,
      outside: `${OUTSIDE} 80`,
      ownKubelet: `${addressOf(SECOND)} 10250`,
      ownNodePort: `${addressOf(SECOND)} ${port}`,
    };
  });

  it("lets a pod with no fence reach every target, but not another node's private port", async () => {
    const withPrivate = { ...targets, private: `${pods.neighbour.status?.podIP} 9000` };
    await eventually(async () => expect(await reachedFrom(kimo, 'control', targets)).toEqual(Object.keys(targets)));
    expect(await reachedFrom(kimo, 'control', withPrivate)).not.toContain('private');
    expect(await reachedFrom(kimo, pods.neighbour, { private: withPrivate.private })).toEqual(['private']);
  });

  it('keeps a challenge from both nodes and from the pods of the other, even with allowEgress', async () => {
    const reached = await Promise.all([pods.closed, pods.online].map((pod) => reachedFrom(kimo, pod, targets)));
    expect(reached).toEqual([[], ['dns', 'outside']]);
  });
});

describe('companions on different nodes', () => {
  afterAll(() => kimo.kubectl(['uncordon', FIRST, SECOND]));

  it('reach each other by name on the first connection, while other instances cannot', async () => {
    await kimo.template('shop', {
      container: scriptContainer('nc db 5432 >/tmp/index.html 2>&1; httpd -f -p 8080 -h /tmp', {
        name: 'web',
        dependsOn: ['db'],
      }),
      companions: [
        scriptContainer('until [ -e /tmp/go ]; do usleep 100000; done; nc -ll -p 5432 -e echo rows', {
          name: 'db',
          ports: [{ name: 'db', containerPort: 5432 }],
        }),
      ],
    });
    // The database becomes ready only once its node is cordoned, so the web container has to go to the other.
    await kimo.kubectl(['cordon', SECOND]);
    const team = kimo.as({ team: 'shop' });
    const { name } = (await team.post<InstanceView>('/instances', { template: 'shop' })).body;
    const db = await kimo.podOf(name, 'db');
    await kimo.kubectl(['cordon', FIRST]);
    await kimo.kubectl(['uncordon', SECOND]);
    await kimo.exec(db, 'touch /tmp/go');
    const shop = await until(async () => {
      const { body } = await team.get<InstanceView>(`/instances/${name}`);
      return body.phase === 'Running' && body;
    });

    const web = await kimo.podOf(name, 'web');
    expect([db.spec?.nodeName, web.spec?.nodeName]).toEqual([FIRST, SECOND]);
    expect(await visit(endpointOf(shop))).toMatch(/\r\n\r\nrows\n$/);
    const direct = { db: `${db.status?.podIP} 5432` };
    const reached = [
      reachedFrom(kimo, db, { web: 'web 8080' }),
      reachedFrom(kimo, web, direct),
      reachedFrom(kimo, 'control', direct),
    ];
    expect(await Promise.all(reached)).toEqual([['web'], ['db'], []]);
  });
});

describe('a challenge on the second node answers its first request', () => {
  const startOnSecond = (template: string, shell: object = SHELL): Promise<InstanceView> =>
    start(template, {
      ...onNode(SECOND),
      container: scriptContainer(SERVERS, { ports: [HTTP, { ...SHELL, ...shell }] }),
    });

  it('through an Ingress', async () => {
    const http = endpointOf(await startOnSecond('by-ingress'));
    expect(http.host).toMatch(/\.kimo\.localhost$/);
    expect(await visit(http)).toContain(PAGE);
  });

  it('through an HTTPRoute and a TLSRoute', async () => {
    await reconfigure({ KIMO_EXPOSURE: 'gateway', KIMO_HTTPS: 'true' });
    const instance = await startOnSecond('by-gateway', { protocol: 'tls' });
    expect(instance.endpoints.map(({ url }) => url.split(':')[0])).toEqual(['https', 'tls']);
    expect(await visit(endpointOf(instance), '/', certificate())).toContain(PAGE);
    expect(await talk(endpointOf(instance, 'shell'), '', certificate())).toBe('shell\n');
  });

  it('through NodePorts, which then answer on both nodes', async () => {
    await reconfigure({ KIMO_EXPOSURE: 'nodeport', KIMO_HTTPS: '' });
    const instance = await startOnSecond('by-node-port');
    const [http, shell] = [endpointOf(instance), endpointOf(instance, 'shell')];
    expect([FIRST, SECOND].map(addressOf)).toContain(http.host);
    expect(await visit(http)).toContain(PAGE);
    for (const host of [FIRST, SECOND].map(addressOf)) {
      await eventually(async () => expect(await talk({ ...shell, host }, '')).toBe('shell\n'));
    }
  });
});
