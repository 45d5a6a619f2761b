import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { ADDRESS_REUSE_STACK, addressReuse } from '@kimo/chaos';
import { ensurePrograms, type Program, run } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { Endpoint } from '@kimo/crd';
import { isSpare, ROUTER_TICKET_PROMPT, ROUTER_TICKET_UNKNOWN } from '@kimo/domain';
import { type Settings, WILDCARD_CERTIFICATE } from '@kimo/stack';
import { eventually, START_TIMEOUT_MS, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { type DoctorReport, kimo as command, settingsOf, statusesOf } from '../cli/kimo-command';
import { button, launchChromium, PHONE, usabilityFaults, useBrowser, waitForText } from '../console/browser';
import { sshTo } from '../real-software/ssh';
import { LONG_PROBE_TIMEOUT, PAGE, reachedFrom, scriptContainer } from '../workloads/containers';
import { endpointOf, talk, visit } from '../workloads/player';
import { FIRST_PORT, HEARD_AFTER_CLOSING, MANY_PORTS } from './many-ports-challenge';
import { sshServer } from './ssh-image';

// The router is in the first node's network, so it reaches the pods of the second across nodes, through their fences.
const [FIRST, SECOND] = ['kimo', 'kimo-2'];
const kimo = useKimo({
  ...ADDRESS_REUSE_STACK,
  nodes: 2,
  env: { ...ADDRESS_REUSE_STACK.env, ...LONG_PROBE_TIMEOUT, KIMO_HTTPS: 'true' },
});

const LOGIN = { user: 'player', password: 'hunter2' };
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const SHELL = { name: 'shell', containerPort: 1337, expose: true };
const PRINTS_TICKET = scriptContainer('nc -ll -p 1337 -e echo $KIMO_ENDPOINT_SHELL_TICKET & httpd -f -p 8080 -h /www', {
  ports: [{ name: 'http', containerPort: 8080, expose: true }, SHELL],
});

const onNode = (name: string): TemplateOverrides => ({ nodeSelector: { 'kubernetes.io/hostname': name } });
const certificateFile = (): string => join(kimo.stack.dir, WILDCARD_CERTIFICATE);
const certificate = (): string => readFileSync(certificateFile(), 'utf8');
const site = (instance: InstanceView): Promise<string> => visit(endpointOf(instance), '/', certificate());
const greetingOf = (endpoint: Endpoint): Promise<string> => talk(endpoint, `${endpoint.ticket}\n`);

async function start(template: string, overrides: TemplateOverrides): Promise<InstanceView> {
  await kimo.template(template, overrides);
  return kimo.as({ team: template }).start(template);
}

async function client(program: Program, args: readonly string[], input?: string): Promise<string> {
  return run([program, ...args], { env: { PATH: await ensurePrograms([program]) }, input });
}

/** The same host name on the router's port for plain HTTP. */
function withoutTls(endpoint: Endpoint): Endpoint {
  const { http: port } = kimo.stack.replica('router').routerPorts;
  return { ...endpoint, port, url: `http://${endpoint.host}:${port}` };
}

/** A connection that stays writable after the other side has closed. */
function open({ host, port, url }: Endpoint): Socket {
  const options = { host: '127.0.0.1', port, allowHalfOpen: true };
  return /^(https|tls):/.test(url) ? connectTls({ ...options, servername: host, ca: certificate() }) : connect(options);
}

async function connectionsThroughServices(): Promise<number> {
  const metrics = await kimo.stack.replica('router').metrics();
  return Number(/^kimo_router_pod_connections_total\{.*via="service".*\} (\d+)/m.exec(metrics)?.[1] ?? 0);
}

async function removeEverything(): Promise<void> {
  await kimo.kubectl(['delete', 'challengetemplates,challengeinstances,pods', '--all']);
  await until(async () => (await kimo.pods.list()).length === 0);
}

describe('players', () => {
  let many: InstanceView;
  let ssh: InstanceView;
  let bot: InstanceView;

  beforeAll(async () => {
    await ensurePrograms(['curl', 'ncat', 'nc.openbsd', 'tshark']);
    const sshContainer = await sshServer(kimo.cluster, kimo.stack.dir, LOGIN);
    const sshPorts = [{ name: 'ssh', containerPort: 2222, expose: true, direct: true }];
    [many, ssh, bot] = await Promise.all([
      start('many', { ...onNode(SECOND), container: MANY_PORTS }),
      start('ssh', { ...onNode(SECOND), container: { ...sshContainer, ports: sshPorts } }),
      start('bot', { ...onNode(SECOND), container: PRINTS_TICKET, network: { allowIngressController: true } }),
      kimo.template('pooled', { ...onNode(FIRST), container: PRINTS_TICKET, pool: { size: 1 } }),
    ]);
  }, START_TIMEOUT_MS);

  it('reach a site with curl, over HTTP and over HTTPS with HTTP/1.1', async () => {
    const curl = (url: string): Promise<string> =>
      client('curl', ['-sS', '--noproxy', '*', '--cacert', certificateFile(), '-w', '%{http_version}', url]);
    expect(endpointOf(many).url).toMatch(/^https:\/\/many-[0-9a-f]{20}\.kimo\.localhost:\d+$/);
    for (const { url } of [endpointOf(many), withoutTls(endpointOf(many))])
      expect(await curl(url)).toMatch(new RegExp(`${PAGE}.*1\\.1$`, 's'));
  });

  it('open a page and a WebSocket in Chromium', async () => {
    const browser = await launchChromium();
    try {
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      await page.goto(endpointOf(many).url);
      const url = endpointOf(many, 'websocket').url.replace('https:', 'wss:');
      const echoed = await page.evaluate(`new Promise((resolve, reject) => {
        const socket = new WebSocket(${JSON.stringify(url)});
        socket.onopen = () => socket.send('hello from Chromium');
        socket.onmessage = ({ data }) => resolve(data);
        socket.onclose = ({ code }) => reject(new Error('closed with ' + code));
      })`);
      expect([await page.textContent('h1'), echoed]).toEqual([PAGE, 'hello from Chromium']);
    } finally {
      await browser.close();
    }
  });

  it('reach a tls port with ncat --ssl', async () => {
    const { host, port, connect } = endpointOf(many, 'echo-tls');
    expect(connect).toBe(`ncat --ssl ${host} ${port}`);
    // The machine's resolver may not know names under localhost.
    const tls = ['--ssl', '--ssl-verify', '--ssl-trustfile', certificateFile(), '--ssl-servername', host];
    expect(await client('ncat', [...tls, '127.0.0.1', String(port)], 'hello\n')).toBe('hello\n');
  });

  it('reach a tcp port by pasting its command, and the pod knows the ticket', async () => {
    const { connect, ticket } = endpointOf(bot, 'shell');
    const env = { PATH: await ensurePrograms(['nc.openbsd']) };
    const output = await run(['sh', '-c', `nc() { nc.openbsd "$@"; }; ${connect}`], { env });
    expect(output).toBe(`${ROUTER_TICKET_PROMPT}${ticket}\n`);
  });

  it('log in with ssh on a direct port, the only one with a NodePort', async () => {
    const shell = await sshTo(endpointOf(ssh, 'ssh'), LOGIN, kimo.stack.dir);
    expect(await shell('echo $USER')).toBe('player\n');
    const ports = (await kimo.services.list()).flatMap(({ spec }) => spec?.ports ?? []);
    expect(ports.filter(({ nodePort }) => nodePort).map(({ name }) => name)).toEqual(['ssh']);
  });

  it.each(['HTTP', 'HTTPS'])(
    'send odd requests and every byte value over %s, and they arrive unchanged',
    async (scheme) => {
      const secure = endpointOf(many, 'echo-http');
      const endpoint = scheme === 'HTTP' ? withoutTls(secure) : secure;
      const host = `hOsT:  ${endpoint.host}:${endpoint.port}`;
      const requests = [
        `GET /a/../%2e%2e//b HTTP/1.1\r\n${host}\r\n\r\n`,
        `POST / HTTP/1.1\r\n${host}\r\nContent-Length: 4\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\nGET /admin HTTP/1.1\r\n\r\n`,
      ];
      for (const request of requests) {
        const sent = Buffer.concat([Buffer.from(request), ALL_BYTES]);
        expect(await buffer(open(endpoint).end(sent))).toEqual(sent);
      }
    },
  );

  it('send every byte value to a tls port, and right behind a ticket', async () => {
    const tcp = endpointOf(many, 'echo-tcp');
    const afterLine = (line: string): Buffer => Buffer.concat([Buffer.from(line), ALL_BYTES]);
    expect(await buffer(open(endpointOf(many, 'echo-tls')).end(ALL_BYTES))).toEqual(ALL_BYTES);
    expect(await buffer(open(tcp).end(afterLine(`${tcp.ticket}\n`)))).toEqual(afterLine(ROUTER_TICKET_PROMPT));
  });

  it('get an answer after closing their own side', async () => {
    const endpoint = endpointOf(many, 'counter');
    expect(await text(open(endpoint).end(`${endpoint.ticket}\n12345`))).toBe(`${ROUTER_TICKET_PROMPT}5\n`);
  });

  it('can still send after the challenge has closed its side', async () => {
    const endpoint = endpointOf(many, 'closer');
    const socket = open(endpoint).setEncoding('utf8');
    let heard = '';
    socket.on('data', (chunk: string) => (heard += chunk)).write(`${endpoint.ticket}\n`);
    await once(socket, 'end');
    socket.end('still here\n');
    expect(heard).toBe(`${ROUTER_TICKET_PROMPT}bye\n`);
    const pod = await kimo.podOf(many.name);
    await eventually(async () => expect(await kimo.exec(pod, `cat ${HEARD_AFTER_CLOSING}`)).toBe('still here\n'));
  });

  it('cannot tell a spare from an ended instance or a made-up name, and reach it from the claim on', async () => {
    const spare = await until(async () =>
      (await kimo.instances.list()).find((each) => isSpare(each) && each.status?.phase === 'Running'),
    );
    const [http, shell] = spare.status?.endpoints as [Endpoint, Endpoint];
    const answersTo = (host: string, ticket?: string): Promise<string[]> =>
      Promise.all([
        visit({ ...http, host }, '/', certificate()),
        visit(withoutTls({ ...http, host })),
        greetingOf({ ...shell, ticket }),
      ]);
    const [madeUp, unclaimed] = await Promise.all([
      answersTo(`pooled-${'0'.repeat(20)}.kimo.localhost`, '0'.repeat(24)),
      answersTo(http.host, shell.ticket),
    ]);
    const notFound = expect.stringMatching(/^HTTP\/1\.1 404/);
    expect(madeUp).toEqual([notFound, notFound, ROUTER_TICKET_PROMPT + ROUTER_TICKET_UNKNOWN]);
    expect(unclaimed).toEqual(madeUp);

    const player = kimo.as({ team: 'claimer' });
    expect((await player.start('pooled')).endpoints).toEqual([http, shell]);
    const page = expect.stringContaining(PAGE);
    expect(await answersTo(http.host, shell.ticket)).toEqual([page, page, `${ROUTER_TICKET_PROMPT}${shell.ticket}\n`]);

    await player.delete(`/instances/${spare.metadata.name}`);
    await until(async () => !(await kimo.instances.get(spare.metadata.name)));
    expect(await answersTo(http.host, shell.ticket)).toEqual(madeUp);
  });

  it('find a routed port closed to everything but the router, and a direct port open', async () => {
    const [manyPod, sshPod] = await Promise.all([kimo.podOf(many.name), kimo.podOf(ssh.name)]);
    const { securityContext, containers = [] } = (await kimo.podOf(bot.name)).spec ?? {};
    const unfenced = containers.map(({ name, image, securityContext }) => ({ name, image, securityContext }));
    await kimo.pods.create({
      metadata: { name: 'control' },
      spec: { nodeName: SECOND, securityContext, containers: unfenced },
    });
    const [{ serviceAddress } = {}] = (await kimo.instances.get(many.name))?.status?.routing?.ports ?? [];
    const targets = {
      direct: `${sshPod.status?.podIP} 2222`,
      routedPod: `${manyPod.status?.podIP} ${FIRST_PORT}`,
      routedService: `${serviceAddress} ${FIRST_PORT}`,
      router: `${kimo.cluster.nodeAddress} ${endpointOf(many).port}`,
    };
    await eventually(() => reachedFrom(kimo, 'control', { direct: targets.direct }).then(({ length }) => length === 1));
    const pods = ['control', await kimo.podOf(bot.name), manyPod];
    const [control, fromBot, fromItself] = await Promise.all(pods.map((pod) => reachedFrom(kimo, pod, targets)));
    expect([control, fromBot]).toEqual([['direct', 'router'], ['router']]);
    expect(fromItself).not.toContain('router');
  });

  it('see a bot reach its own public addresses through the router', async () => {
    const { port } = withoutTls(endpointOf(bot));
    const script = `wget -qO- http://$KIMO_ENDPOINT_HTTP_HOST:${port}/
      echo $KIMO_ENDPOINT_SHELL_TICKET | nc $KIMO_ENDPOINT_SHELL_HOST $KIMO_ENDPOINT_SHELL_PORT`;
    const output = await kimo.exec(await kimo.podOf(bot.name), script);
    expect(output).toMatch(new RegExp(`${PAGE}.*${ROUTER_TICKET_PROMPT}${endpointOf(bot, 'shell').ticket}`, 's'));
  });

  it('keep their addresses through a reset, and a connection made during it waits for the new pod', async () => {
    const before = await kimo.podOf(bot.name);
    await kimo.as({ team: 'bot' }).post(`/instances/${bot.name}/reset`);
    await until(async () => !(await kimo.pods.get(before.metadata.name)));
    const shell = endpointOf(bot, 'shell');
    expect(await greetingOf(shell)).toBe(`${ROUTER_TICKET_PROMPT}${shell.ticket}\n`);
    await eventually(async () =>
      expect((await kimo.admin.get(`/instances/${bot.name}`)).body).toMatchObject({
        phase: 'Running',
        endpoints: bot.endpoints,
      }),
    );
    expect(await site(bot)).toContain(PAGE);
  });

  it('connect while NATS is away, even to a router that starts then', async () => {
    await kimo.stack.nats.kill();
    try {
      expect(await site(many)).toContain(PAGE);
      await kimo.stack.replica('router').restart();
      expect(await site(many)).toContain(PAGE);
    } finally {
      await kimo.stack.nats.start();
    }
    await kimo.stack.ready();
  });

  describe('in the console', () => {
    const browser = useBrowser();

    it('see the command and the ticket, on a phone too', async () => {
      const { connect, ticket = '' } = endpointOf(bot, 'shell');
      const page = await browser.open(kimo.as({ team: 'bot' }), PHONE);
      await waitForText(page, connect);
      await waitForText(page, ticket);
      await button(page, 'Copy the shell ticket').click();
      await waitForText(page, 'Copied');
      expect(await usabilityFaults(page)).toEqual([]);
    });

    it('see an instance fall asleep and wake, as organisers do there, in kimo instances and in kimo doctor', async () => {
      const sleepy = await start('sleepy', { ...onNode(FIRST), container: MANY_PORTS, idleTimeout: '2s' });
      const [page, dashboard] = [await browser.open(kimo.as({ team: 'sleepy' })), await browser.open(kimo.admin)];
      await waitForText(page, 'Asleep');
      await waitForText(page, /Connect to wake it/);
      await dashboard.getByRole('link', { name: 'Instances', exact: true }).click();
      await dashboard.getByLabel('State').selectOption('asleep');
      const rows = dashboard.locator('tbody tr');
      await eventually(async () => expect(await rows.allInnerTexts()).toEqual([expect.stringContaining(sleepy.name)]));
      const [list, doctor] = await Promise.all([
        command('instances list', settingsOf(kimo)),
        command('doctor --no-canaries', settingsOf(kimo)),
      ]);
      expect(list.stdout).toMatch(
        new RegExp(`${sleepy.name} .*Running \\(asleep\\).*${endpointOf(sleepy, 'echo-tcp').ticket}`),
      );
      expect(doctor.stdout).toMatch(/router +3 instances behind it, 1 asleep/);

      const endpoint = endpointOf(sleepy, 'echo-tcp');
      const socket = open(endpoint);
      socket.write(`${endpoint.ticket}\n`);
      await waitForText(page, 'Running').finally(() => socket.destroy());
    });

    it("have their connections and traffic on their team's page, also after the instance has ended", async () => {
      const watched = await start('watched', { ...onNode(FIRST), container: MANY_PORTS, capture: {} });
      const endpoint = endpointOf(watched, 'echo-tcp');
      expect(await text(open(endpoint).end(`${endpoint.ticket}\nan exploit`))).toContain('an exploit');
      await kimo.admin.delete(`/instances/${watched.name}`);
      await until(async () => !(await kimo.instances.get(watched.name)));

      const page = await browser.open(kimo.admin);
      await page.getByRole('navigation').getByRole('link', { name: 'Support' }).click();
      await page.getByLabel('Team', { exact: true }).fill('watched');
      await button(page, 'Look up').click();
      await button(page, 'Show').first().click();
      await waitForText(page.getByRole('table', { name: 'Connections' }), 'echo-tcp');
      const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download capture').click()]);
      const stream = await client('tshark', ['-n', '-r', await download.path(), '-q', '-z', 'follow,tcp,ascii,0']);
      expect(stream.match(/an exploit/g)).toHaveLength(2);
    });
  });
});

describe('organisers', () => {
  beforeAll(removeEverything);

  it('run kimo doctor, which connects with a ticket and tries the fence', async () => {
    const env = { ...settingsOf(kimo), NODE_EXTRA_CA_CERTS: certificateFile() };
    const { json } = await command<DoctorReport>('doctor --json', env);
    expect(json.checks.filter(({ status }) => status === 'fail')).toEqual([]);
    expect(statusesOf(json)).toMatchObject({
      'players-http': 'pass',
      'players-tcp': 'pass',
      'fence-instances': 'pass',
    });
  });

  it('change the exposure under a live instance, and back', async () => {
    const reconfigure = (settings: Settings): Promise<void> =>
      kimo.stack.replica('instance-controller').restart(settings);
    const routed = await start('moved', { ...onNode(SECOND), container: PRINTS_TICKET });
    await reconfigure({ KIMO_EXPOSURE: 'nodeport' });
    await eventually(async () => {
      const { body } = await kimo.admin.get<InstanceView>(`/instances/${routed.name}`);
      expect(endpointOf(body, 'shell').ticket).toBeUndefined();
      expect(await talk(endpointOf(body, 'shell'), '')).toBe('\n');
    });
    expect(await site(routed)).toMatch(/^HTTP\/1\.1 404/);
    await reconfigure({ KIMO_EXPOSURE: 'router' });
    const shell = endpointOf(routed, 'shell');
    await eventually(async () => expect(await greetingOf(shell)).toBe(`${ROUTER_TICKET_PROMPT}${shell.ticket}\n`));
    await removeEverything();
  });
});

it("no connection reaches another team's pod when addresses are reused and the router's watches are delayed", async () => {
  const { figures } = await addressReuse(kimo, { lifetimes: 1, log: () => undefined });
  expect(figures).toMatchObject({ reachedAnotherPod: 0, reusedAddresses: figures.lifetimes });
  expect(figures.reachedOwnPod).toBeGreaterThanOrEqual(figures.lifetimes);
});

// This test comes last, because Kubernetes' own controllers can take a minute to recover.
it('players connect, and stay connected, while the API server is away', async () => {
  const instance = await start('outage', { ...onNode(SECOND), container: MANY_PORTS });
  const endpoint = endpointOf(instance, 'echo-tcp');
  const socket = open(endpoint);
  let heard = '';
  socket.on('data', (chunk) => (heard += String(chunk))).write(`${endpoint.ticket}\nbefore `);
  await until(() => heard.endsWith('before '));
  const [{ serviceAddress } = {}] = (await kimo.instances.get(instance.name))?.status?.routing?.ports ?? [];
  // Running does not wait for kube-proxy, which has to know the Service before the API server goes.
  await eventually(() =>
    kimo.cluster.runOnNode(['busybox', 'nc', '-w', '1', `${serviceAddress}`, `${FIRST_PORT}`, '-e', 'true']),
  );
  await kimo.cluster.restartApiServer(async () => {
    // The router goes on trusting a pod's address for a moment. No connection may fail, before or after that.
    const before = await connectionsThroughServices();
    while ((await connectionsThroughServices()) === before) expect(await site(instance)).toContain(PAGE);
    await once(socket.end('during'), 'end');
  });
  expect(heard).toBe(`${ROUTER_TICKET_PROMPT}before during`);
});
