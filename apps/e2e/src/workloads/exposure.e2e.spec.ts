import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceView } from '@kimo/contracts';
import { LABELS } from '@kimo/domain';
import { HTTP_ROUTES, INGRESSES, type ResourceType, type Route, TLS_ROUTES } from '@kimo/kube';
import { WILDCARD_CERTIFICATE, type Settings } from '@kimo/stack';
import { eventually, until, useKimo } from '@kimo/testing';
import { instanceSelector, PAGE, LONG_PROBE_TIMEOUT, reachedFrom, scriptContainer } from './containers';
import { endpointOf, talk, visit } from './player';

// As with `KIMO_EXPOSURE=ingress npm start`, the stack supplies the domain, the Gateway and the certificate.
const kimo = useKimo({ env: { ...LONG_PROBE_TIMEOUT, KIMO_EXPOSURE: 'ingress' } });

const certificate = (): string => readFileSync(join(kimo.stack.dir, WILDCARD_CERTIFICATE), 'utf8');
const site = (instance: InstanceView, name?: string): Promise<string> =>
  visit(endpointOf(instance, name), '/', certificate());

async function reconfigure(settings: Settings): Promise<void> {
  const services = ['template-controller', 'instance-controller'] as const;
  await Promise.all(services.map((service) => kimo.stack.replica(service).restart(settings)));
}

/** Starts an instance, and visits it the moment that it is Running. */
async function startAndVisit(team: string, template: string): Promise<InstanceView> {
  const instance = await kimo.as({ team }).start(template);
  expect(await site(instance)).toContain(PAGE);
  const conditions = (await kimo.instances.get(instance.name))?.status?.conditions;
  expect(conditions).toContainEqual(expect.objectContaining({ type: 'Reachable', reason: 'Answered' }));
  return instance;
}

async function expectPutBack(resource: ResourceType<Route>, { name }: InstanceView, edit: object): Promise<void> {
  const api = kimo.api(resource);
  const specs = async (): Promise<object[]> => (await api.list(instanceSelector(name))).map(({ spec }) => spec);
  const before = await specs();
  const changes = [
    (route: Route) => api.patch(route, { spec: edit }),
    (route: Route) => api.patch(route, { metadata: { labels: null } }),
    (route: Route) => api.delete(route),
  ];
  for (const change of changes) {
    // Traefik writes the route's status, which can make the patch conflict.
    await eventually(
      async () => void (await change(await until(async () => (await api.list(instanceSelector(name)))[0]))),
    );
    await eventually(async () => expect(await specs()).toEqual(before));
  }
}

const SERVERS =
  'httpd -p 8081 -h /tmp; echo admin > /tmp/index.html; nc -ll -p 1337 -e echo shell & httpd -f -p 8080 -h /www';
const HTTP = { name: 'http', containerPort: 8080, expose: true };
const ADMIN = { name: 'admin', containerPort: 8081, expose: true, protocol: 'http' } as const;
const SHELL = { name: 'shell', containerPort: 1337, expose: true };

describe('ingress', () => {
  let web: InstanceView;
  let bot: InstanceView;

  beforeAll(async () => {
    await Promise.all([
      kimo.template('web', { container: scriptContainer(SERVERS, { ports: [HTTP, ADMIN, SHELL] }) }),
      kimo.template('bot', { network: { allowIngressController: true } }),
      kimo.template(
        'secure',
        {
          container: scriptContainer('nc -ll -p 1337 -e head -n 1 & httpd -f -p 8080 -h /www', {
            ports: [HTTP, { ...SHELL, protocol: 'tls' }],
          }),
        },
        { wait: false },
      ),
    ]);
    [web, bot] = await Promise.all([startAndVisit('red', 'web'), startAndVisit('red', 'bot')]);
  });

  it('gives each HTTP port a host name of its own, and only the TCP port a NodePort', async () => {
    expect(endpointOf(web).url).toMatch(/^http:\/\/web-[0-9a-f]{20}\.kimo\.localhost:\d+$/);
    expect(await site(web, 'admin')).toMatch(/\r\n\r\nadmin\n$/);
    expect(await talk(endpointOf(web, 'shell'), '')).toBe('shell\n');
    const ports = (await kimo.services.list(instanceSelector(web.name))).flatMap(({ spec }) => spec?.ports ?? []);
    expect(ports.filter(({ nodePort }) => nodePort).map(({ name }) => name)).toEqual(['shell']);
    expect(await visit({ ...endpointOf(web), host: `${web.name}.kimo.localhost` })).toContain('404 page not found');
  });

  it('lets a bot visit its own public URL only with allowIngressController, which opens nothing else', async () => {
    const [allowed, fenced] = await Promise.all([kimo.podOf(bot.name), kimo.podOf(web.name)]);
    const request = `printf 'GET / HTTP/1.0\\r\\nHost: %s\\r\\n\\r\\n' $KIMO_ENDPOINT_HTTP_HOST`;
    const send = `nc $KIMO_ENDPOINT_HTTP_HOST $KIMO_ENDPOINT_HTTP_PORT -e sh -c "${request}; cat >/tmp/page"`;
    expect(await kimo.exec(allowed, `${send}; cat /tmp/page`)).toContain(PAGE);
    const node = kimo.cluster.nodeAddress;
    const targets = {
      ingress: `${node} ${endpointOf(bot).port}`,
      apiServer: `${node} 6443`,
      nodePort: `${node} ${endpointOf(web, 'shell').port}`,
    };
    const reached = await Promise.all([reachedFrom(kimo, allowed, targets), reachedFrom(kimo, fenced, targets)]);
    expect(reached).toEqual([['ingress'], ['nodePort']]);
  });

  it('cannot serve a tls port, and says so', async () => {
    const status = await until(async () => (await kimo.templates.get('secure'))?.status);
    expect(status).toMatchObject({ ready: false, message: expect.stringContaining('needs KIMO_EXPOSURE=gateway') });
  });

  it('puts back an Ingress that is changed by hand', async () => {
    await expectPutBack(INGRESSES as ResourceType<Route>, bot, { rules: [{ host: 'other.kimo.localhost' }] });
    await eventually(async () => expect(await site(bot)).toContain(PAGE));
  });

  it('serves HTTPS under the wildcard certificate, to new instances and live ones', async () => {
    await reconfigure({ KIMO_TLS_SECRET: 'local-ingress' });
    expect(endpointOf(await startAndVisit('blue', 'bot')).url).toMatch(/^https:/);
    await eventually(async () => {
      const { body } = await kimo.admin.get<InstanceView>(`/instances/${bot.name}`);
      expect(endpointOf(body).url).toContain(`https://${endpointOf(bot).host}:`);
      expect(await site(body)).toContain(PAGE);
    });
    await kimo.kubectl(['delete', 'challengeinstances', '--all']);
    expect(await kimo.api(INGRESSES).list()).toEqual([]);
  });
});

describe('gateway', () => {
  let secure: InstanceView;
  let firstLine: string;
  const echo = (instance: InstanceView): Promise<string> =>
    talk(endpointOf(instance, 'shell'), 'hello\n', certificate());

  beforeAll(async () => {
    await reconfigure({ KIMO_EXPOSURE: 'gateway', KIMO_TLS_SECRET: '', KIMO_HTTPS: 'true' });
    await kimo.template('board', {
      instanceMode: 'shared',
      shared: { alwaysOn: true },
      container: { ports: [{ ...HTTP, hostname: 'board' }] },
    });
    secure = await eventually(() => kimo.as({ team: 'green' }).start('secure'));
    firstLine = await echo(secure);
  });

  it('routes a tls port and an HTTP port under the wildcard certificate, from the first connection', async () => {
    const { host, port, connect } = endpointOf(secure, 'shell');
    expect([firstLine, connect]).toEqual(['hello\n', `ncat --ssl ${host} ${port}`]);
    expect(await site(secure)).toContain(PAGE);
    expect((await kimo.services.list(instanceSelector(secure.name))).map(({ spec }) => spec?.type)).toEqual([
      'ClusterIP',
    ]);
  });

  it('answers the first request after a start and after a reset', async () => {
    const { name, endpoints } = await startAndVisit('green', 'bot');
    const { body } = await kimo.as({ team: 'green' }).post<InstanceView>(`/instances/${name}/reset?wait=120s`);
    expect(body).toMatchObject({ phase: 'Running', endpoints });
    expect(await site(body)).toContain(PAGE);
  });

  it('gives a shared challenge its fixed host name, and a preview another', async () => {
    const [board, preview] = await Promise.all([
      startAndVisit('green', 'board'),
      kimo.admin.start('board', { preview: true }),
    ]);
    expect(endpointOf(board).host).toBe('board.kimo.localhost');
    expect(endpointOf(preview).host).toMatch(/^board-[0-9a-f]{20}\./);
  });

  it('puts back routes that are changed by hand, and removes them with the instance', async () => {
    for (const resource of [HTTP_ROUTES, TLS_ROUTES])
      await expectPutBack(resource, secure, { hostnames: ['other.kimo.localhost'] });
    await eventually(async () => expect(await site(secure)).toContain(PAGE));
    await eventually(async () => expect(await echo(secure)).toBe('hello\n'));
    await kimo.kubectl(['delete', 'challengeinstances', '-l', `${LABELS.challenge}=secure`]);
    await eventually(async () => expect(await kimo.leftovers(secure.name)).toEqual([]));
  });
});
