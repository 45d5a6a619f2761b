import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import type { Pod } from '@kimo/kube';
import { packBuiltInImages } from '../images/built-in';
import { ensurePrograms, SETUID_IMAGE, startCluster, stopProcess, waitFor, wildcardGateway } from '../index';
import type { Cluster, OutsideHost } from '../index';
import { GATEWAY_API_VERSION } from '../ingress/gateway-api';
import { goArch } from '../programs/release';
import { whichOrThrow } from '../programs/search';
import { startParentProcess } from '../testing/parent-process';
import { hostResourcesOf, snapshotHostState, stillPresent, type HostResources } from '../testing/host-state';
import { aPod, aPolicy, aService, Kubectl } from '../testing/kubectl';

const NO_RESOURCES: HostResources = { processes: [], cgroups: [], links: [] };
const PAGE = 'KIMO demo challenge';
const INSTALL_MS = 900_000;

const scratch = mkdtempSync(join(tmpdir(), 'kimo-real-'));
// This directory's path is longer than the limit for a Unix socket's path.
const dir = join(scratch, 'a long name with spaces '.repeat(5).trim());
let hostBefore: object;
let killed: HostResources;
let cluster: Cluster;
let kubectl: Kubectl;

// The whole file shares two clusters. The first cluster's parent process is killed while a pod runs. The second starts
// in the same directory afterwards.
beforeAll(async () => {
  hostBefore = await snapshotHostState(await ensurePrograms(['ip', 'nft']));
  const options = JSON.stringify({ nodes: 'real', dir, enforcePolicy: false });
  const { parent, result } = await startParentProcess<Cluster>(scratch, `return kimo.startCluster(${options});`);
  try {
    await new Kubectl(result).create(aPod('orphan'));
    await new Kubectl(result).waitForPodIp('orphan');
    killed = hostResourcesOf(dir, result.nodes);
  } finally {
    await stopProcess(parent);
  }
  cluster = await startCluster({ nodes: 'real', dir, ingress: true, fastDisk: true });
  kubectl = new Kubectl(cluster);
  await kubectl.create(aPod('open'), aService('open'));
}, INSTALL_MS);

afterAll(async () => {
  await cluster?.stop();
  rmSync(scratch, { recursive: true, force: true });
});

const page = (url: string): Promise<string> =>
  waitFor(url, async () => (await fetch(url, { signal: AbortSignal.timeout(2_000) })).text());

describe('the node', () => {
  it('serves the demo image on a NodePort, as any user and with a read-only root', async () => {
    expect(await page(`http://${cluster.nodeAddress}:${(await kubectl.service('open')).nodePort}`)).toContain(PAGE);
    expect(await kubectl.sh('open', 'id -u')).toBe('1234\n');
  });

  it('honours setuid', async () => {
    const container = { image: SETUID_IMAGE, securityContext: { runAsUser: 1000 } };
    await kubectl.create(aPod('setuid', { container }));
    await kubectl.waitForPodIp('setuid');
    await expect(kubectl.sh('setuid', 'cat /flag.txt')).rejects.toThrow('Permission denied');
    expect(await kubectl.sh('setuid', '/readflag')).toBe('flag{baked-into-the-image}\n');
  });

  it('has no route out, fails a pull at once, and runs an image that is imported', async () => {
    expect(await cluster.runOnNode(['ip', 'route', 'show', 'default'])).toBe('');
    const archive = await packBuiltInImages(readFileSync(whichOrThrow('busybox', cluster.path)), ['sh'], goArch());
    const renamed = archive.toString('latin1').replace('kimo.local/demo:dev', 'kimo.local/mine:dev');
    writeFileSync(join(scratch, 'image.tar'), renamed.replaceAll(/(pause|demo-setuid):dev/g, '$1:alt'), 'latin1');
    await cluster.importImage(join(scratch, 'image.tar'));
    await kubectl.create(
      ...['mine', 'absent'].map((name) => aPod(name, { container: { image: `kimo.local/${name}:dev` } })),
    );
    await kubectl.waitForPodIp('mine');
    await waitFor('the pull to fail', async () =>
      JSON.stringify(await kubectl.get<Pod>('pod', 'absent')).match(/ErrImagePull|BackOff/),
    );
  });

  it('refuses anonymous requests to the kubelet', async () => {
    expect(await overTls(10250, 'kubelet', '/pods')).toMatch(/^HTTP\/1.0 401/);
  });
});

describe('NetworkPolicy', () => {
  let outside: OutsideHost;
  let other: OutsideHost;
  let targets: Record<string, string>;
  const fenced = { labels: { fenced: 'yes' } };
  const seenFrom = (address: string): number => outside.connections().filter(({ from }) => from === address).length;
  const named = (name: string): object => ({ matchLabels: { name } });

  beforeAll(async () => {
    [outside, other] = await Promise.all([
      cluster.addOutsideHost('203.0.113.10'),
      cluster.addOutsideHost('203.0.113.200'),
    ]);
    const dns = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } },
      podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } },
    };
    await kubectl.create(
      aPolicy('deny', { podSelector: { matchLabels: fenced.labels }, policyTypes: ['Ingress', 'Egress'] }),
      aPolicy('allow', {
        podSelector: { matchExpressions: [{ key: 'name', operator: 'In', values: ['allowed', 'eager'] }] },
        ingress: [{ from: [{ podSelector: named('open') }], ports: [{ port: 'web' }] }],
        egress: [
          {
            to: [{ ipBlock: { cidr: '203.0.113.0/24', except: ['203.0.113.128/25'] } }],
            ports: [{ port: 79, endPort: 81 }],
          },
          { to: [dns], ports: [{ protocol: 'UDP', port: 53 }] },
        ],
      }),
      aPod('denied', { ...fenced, container: { readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1 } } }),
      aPod('allowed', fenced),
      aPod('control'),
    );
    const { clusterIP, nodePort } = await kubectl.service('open');
    targets = {
      apiServer: `${cluster.nodeAddress} 6443`,
      dnsOverTcp: `${cluster.dnsAddress} 53`,
      excepted: `${other.address} 80`,
      kubelet: `${cluster.nodeAddress} 10250`,
      nodePort: `${cluster.nodeAddress} ${nodePort}`,
      otherPort: `${outside.address} 443`,
      outside: `${outside.address} 80`,
      pod: `${await kubectl.waitForPodIp('open')} 8080`,
      service: `${clusterIP} 8080`,
    };
    await Promise.all(['denied', 'allowed', 'control'].map((name) => kubectl.waitForPodIp(name)));
  });

  it('lets a pod out only where a policy says, the node included', async () => {
    await waitFor(
      'the control',
      async () => (await kubectl.reachable('control', targets)).length === Object.keys(targets).length,
    );
    const reached = await Promise.all(['denied', 'allowed'].map((pod) => kubectl.reachable(pod, targets)));
    expect(reached).toEqual([[], ['outside']]);
    expect(seenFrom(await kubectl.waitForPodIp('allowed'))).toBe(1);
    expect(seenFrom(await kubectl.waitForPodIp('denied'))).toBe(0);
  });

  it('lets traffic in only where a policy says', async () => {
    const pods = {
      allowed: `${await kubectl.waitForPodIp('allowed')} 8080`,
      denied: `${await kubectl.waitForPodIp('denied')} 8080`,
    };
    expect(await Promise.all(['open', 'control'].map((pod) => kubectl.reachable(pod, pods)))).toEqual([
      ['allowed'],
      [],
    ]);
    const fromOutside = (target = ''): Promise<string> =>
      outside.run(['busybox', 'nc', '-w', '1', ...target.split(' '), '-e', 'true']);
    await fromOutside(targets.pod);
    await expect(fromOutside(pods.allowed)).rejects.toThrow('timed out');
  });

  it('governs ICMP', async () => {
    const container = { securityContext: { capabilities: { add: ['NET_RAW'] } } };
    await kubectl.create(aPod('pinger', { container }));
    await kubectl.waitForPodIp('pinger');
    const ping = async (pod: string): Promise<string> =>
      kubectl.sh('pinger', `ping -c 1 -W 2 ${await kubectl.waitForPodIp(pod)} || true`);
    const [open, denied] = await Promise.all([ping('open'), ping('denied')]);
    expect(open).toContain('1 packets received');
    expect(denied).toContain('0 packets received');
  });

  it('governs UDP, and takes CoreDNS for the usual pods', async () => {
    const lookUp = 'timeout 2 nslookup -type=a open.default.svc.cluster.local || true';
    const [allowed, denied] = await Promise.all(['allowed', 'denied'].map((pod) => kubectl.sh(pod, lookUp)));
    const { clusterIP } = await kubectl.service('open');
    expect(allowed).toContain(clusterIP);
    expect(denied).not.toContain(clusterIP);
  });

  it('leaves no way round by IPv6 link-local', async () => {
    const linkLocal = async (pod: string): Promise<string> =>
      `${/fe80::[^/]+/.exec(await kubectl.sh(pod, 'ip address'))}%eth0 8080`;
    const neighbours = { itself: await linkLocal('denied'), open: await linkLocal('open') };
    expect(await kubectl.reachable('denied', neighbours)).toEqual(['itself']);
    expect(await cluster.runOnNode(['ip', '-6', 'address', 'show', 'scope', 'link'])).toBe('');
  });

  it('follows a change of labels', async () => {
    const reaches = async (): Promise<number> =>
      (await kubectl.reachable('control', { outside: `${outside.address} 80` })).length;
    await kubectl.run(['label', 'pod', 'control', 'fenced=yes']);
    await waitFor('the fence to close', async () => (await reaches()) === 0);
    await kubectl.run(['label', 'pod', 'control', 'fenced-']);
    await waitFor('the fence to open', reaches);
  });

  it("lets a pod's very first connection through", async () => {
    const command = ['sh', '-c', `nc -w 5 ${outside.address} 80; echo done; sleep 600`];
    await kubectl.create(aPod('eager', { ...fenced, container: { command } }));
    expect(await waitFor('its output', () => kubectl.run(['logs', 'eager']))).toContain(outside.banner);
  });

  it('covers a pod from its first moment to its last, though it outlives its object and has a used address', async () => {
    const address = await kubectl.waitForPodIp('control');
    const flows = (): Promise<string> => cluster.runOnNode(['conntrack', '--dump', '--orig-src', address]);
    // Conntrack forgets a connection 10 s after a reset, so this connection reads the banner and closes normally.
    await kubectl.sh('control', `nc -w 5 ${outside.address} 80`);
    expect(await flows()).toContain(outside.address);
    const before = seenFrom(address);
    await kubectl.run(['delete', 'pod', 'control']);
    await waitFor('its connections to be forgotten', async () => (await flows()) === '');

    const previous = address.replace(/\d+$/, (last) => String(Number(last) - 1));
    writeFileSync(join(dir, 'var/lib/cni/networks/pods/last_reserved_ip.0'), previous);
    const command = ['sh', '-c', `while :; do nc -w 1 ${outside.address} 80 & echo tried; usleep 50000; done`];
    await kubectl.create(aPod('stubborn', { ...fenced, container: { command } }));
    expect(await kubectl.waitForPodIp('stubborn')).toBe(address);
    await waitFor('attempts', async () => (await kubectl.run(['logs', 'stubborn'])).includes('tried'));
    await kubectl.run(['delete', 'pod', 'stubborn', '--force', '--grace-period=0']);
    await waitFor('its sandbox to go', () => !existsSync(join(dir, 'var/lib/cni/networks/pods', address)));
    expect(seenFrom(address)).toBe(before);
  });

  it('refuses an outside host with a bad or taken address', async () => {
    await expect(cluster.addOutsideHost('nonsense')).rejects.toThrow('IPv4');
    await expect(cluster.addOutsideHost(cluster.nodeAddress)).rejects.toThrow('outside the cluster');
    await expect(cluster.addOutsideHost(outside.address)).rejects.toThrow('already');
  });
});

/** An HTTP request to the node over TLS. Without `ca`, any certificate will do. */
function overTls(port: number, servername: string, path: string, ca?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    let reply = '';
    const socket = connect({ host: cluster.nodeAddress, port, servername, ca, rejectUnauthorized: ca !== undefined });
    socket.write(`GET ${path} HTTP/1.0\r\nHost: ${servername}\r\n\r\n`);
    socket
      .on('data', (chunk) => (reply += chunk))
      .on('error', reject)
      .on('end', () => resolve(reply));
  });
}

describe('Traefik', () => {
  it('routes an Ingress, an HTTPRoute and a TLSRoute under one wildcard certificate', async () => {
    const { manifests, cert } = await wildcardGateway('default', 'public', 'ctf.localhost');
    const route = (kind: string, name: string): object => ({
      apiVersion: GATEWAY_API_VERSION,
      kind,
      metadata: { name },
      spec: {
        parentRefs: [{ name: 'public' }],
        hostnames: [`${name}.ctf.localhost`],
        rules: [{ backendRefs: [{ name: 'open', port: 8080 }] }],
      },
    });
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'open', port: { number: 8080 } } } }];
    const spec = { tls: [{ secretName: 'public' }], rules: [{ host: 'ingress.ctf.localhost', http: { paths } }] };
    const ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'open' }, spec };
    await kubectl.create(...manifests, ingress, route('HTTPRoute', 'http'), route('TLSRoute', 'tls'));

    const ask = (name: string): Promise<string> =>
      overTls(cluster.ingress?.httpsPort ?? 0, `${name}.ctf.localhost`, '/', cert);
    const answers = async (name: string): Promise<boolean> => (await ask(name)).includes(PAGE);
    await waitFor('every route', async () =>
      (await Promise.all(['ingress', 'http', 'tls'].map(answers))).every(Boolean),
    );
    expect(await answers('unknown')).toBe(false);
  });
});

describe('the host', () => {
  const everyKind = { processes: true, cgroups: true, links: true };
  const kinds = (held: HostResources): object =>
    Object.fromEntries(Object.entries(held).map(([kind, items]: [string, string[]]) => [kind, items.length > 0]));

  it('keeps nothing of a killed cluster once another has started', () => {
    expect(kinds(killed)).toEqual(everyKind);
    expect(stillPresent(killed)).toEqual(NO_RESOURCES);
  });

  it('is as it was after stop', async () => {
    const held = hostResourcesOf(dir, cluster.nodes);
    expect(kinds(held)).toEqual(everyKind);
    await cluster.stop();
    expect(stillPresent(held)).toEqual(NO_RESOURCES);
    expect(existsSync(dir)).toBe(false);
    expect(await snapshotHostState(cluster.path)).toEqual(hostBefore);
  });
});
