import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODES } from '@kimo/kube';
import type { Cluster, ClusterOptions } from '../cluster';
import { ControlPlane } from '../control-plane/control-plane';
import { COREDNS_ENDPOINT, startCoreDns } from '../ingress/coredns';
import { GATEWAY_API_CRDS, INGRESS } from '../ingress/gateway-api';
import { startTraefik } from '../ingress/traefik';
import { subprocessCommand } from '../package-root';
import { ENFORCER_READY_LINE, type EnforcerOptions } from '../policy/enforcer';
import { dirContains, Workspace } from '../process/workspace';
import type { Program } from '../programs/packages';
import { ensurePrograms } from '../programs/ensure';
import { DNS_ADDRESS, MAX_NODES, SERVICE_CIDR } from './addresses';
import { startKubelet } from './kubelet';
import { PRIVATE_DIRS } from './namespaces';
import { realNodeActions } from './node-actions';
import { connectNodes } from './node-mesh';
import { RealNode } from './real-node';
import { startRuntimes } from './runtime';
import { whyNoRealNodes } from './why-no-real-nodes.mjs';

const PROGRAMS: Program[] = [
  ...(['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet', 'kube-proxy', 'kubectl'] as const),
  ...(['etcd', 'containerd', 'containerd-shim-runc-v2', 'ctr', 'runc', 'ptp', 'host-local', 'loopback'] as const),
  ...(['busybox', 'iptables', 'nft', 'conntrack', 'ip', 'unshare', 'nsenter', 'openssl'] as const),
];

// On cgroup v2 every container takes an inotify instance, and a pod has at least two containers.
const INOTIFY_INSTANCES = 1024;

export async function startRealCluster(options: ClusterOptions): Promise<Cluster> {
  const reason = whyNoRealNodes();
  if (reason) throw new Error(reason);
  const { nodeCount = 1 } = options;
  if (!Number.isInteger(nodeCount) || nodeCount < 1 || nodeCount > MAX_NODES) {
    throw new Error(`The embedded cluster can have from 1 to ${MAX_NODES} nodes, not ${nodeCount}.`);
  }
  const hidden = PRIVATE_DIRS.find((dir) => dirContains(dir, options.dir));
  if (hidden) throw new Error(`The node has a ${hidden} of its own, so its directory cannot be ${options.dir}.`);
  const path = await ensurePrograms(
    options.ingress ? [...PROGRAMS, 'traefik', 'coredns'] : PROGRAMS,
    options.onProgress,
  );
  // The limit is host-wide, so raising it is the user's decision.
  const inotify = Number(readFileSync('/proc/sys/fs/inotify/max_user_instances', 'utf8'));
  if (inotify < INOTIFY_INSTANCES) {
    options.onProgress?.(
      `For more than a few dozen pods, run: sysctl fs.inotify.max_user_instances=${INOTIFY_INSTANCES}`,
    );
  }
  options.onProgress?.('Starting Kubernetes');
  return Workspace.open(options.dir, path, (workspace) => boot(workspace, nodeCount, options));
}

async function boot(workspace: Workspace, nodeCount: number, options: ClusterOptions): Promise<Cluster> {
  const { ingress = false, ingressPorts = INGRESS, enforcePolicy = true, nodeMonitorGraceSeconds } = options;
  const first = await RealNode.create(workspace, 0);
  const nodes: [RealNode, ...RealNode[]] = [first];
  // Nodes are made in turn: on cgroup v2 the first may enable controllers for all, so its cgroup must be removed last.
  while (nodes.length < nodeCount) nodes.push(await RealNode.create(workspace, nodes.length));
  await connectNodes(nodes);
  await startRuntimes(workspace, nodes, options.podAddresses);
  const controlPlane = await startControlPlane(workspace, nodes, options);
  const { credentials } = controlPlane;
  const { kubeconfig } = credentials;
  const dnsAddress = ingress ? DNS_ADDRESS : undefined;

  controlPlane.launch('kube-scheduler', { kubeconfig, 'leader-elect': false, 'secure-port': 0 });
  for (const node of nodes) startKubelet(node, { credentials, dnsAddress, nodeMonitorGraceSeconds });
  if (enforcePolicy) await Promise.all(nodes.map((node) => startEnforcer(node, kubeconfig, options)));
  if (ingress) {
    await startCoreDns(workspace, first.namespaces, kubeconfig);
    await startTraefik(workspace, first.namespaces, controlPlane, first.address, ingressPorts);
  }

  for (const node of nodes) await waitUntilReady(workspace, controlPlane, node);
  await controlPlane.waitForDefaultServiceAccount();
  return {
    ...controlPlane.commonClusterMembers(),
    ...realNodeActions(workspace, nodes, kubeconfig),
    nodes: nodes.map(({ name, address }) => ({ name, address })),
    clusterCidrs: [...nodes.map(({ podCidr }) => podCidr), SERVICE_CIDR, ...nodes.map(({ link }) => link.cidr)],
    dnsAddress,
    ingress: ingress ? { ...INGRESS, ...ingressPorts } : undefined,
    nodeDir: workspace.dir,
    nodeNetwork: { enter: first.namespaces.enterNetwork, hostAddress: first.link.hostAddress },
  };
}

/** The control plane runs in the first node's network namespace, and in none of its other namespaces. */
function startControlPlane(
  workspace: Workspace,
  [first, ...others]: readonly [RealNode, ...RealNode[]],
  options: ClusterOptions,
): Promise<ControlPlane> {
  const { nodeMonitorGraceSeconds: grace } = options;
  const environment = {
    address: first.address,
    kubeletAddresses: others.map(({ address }) => address),
    ports: { api: 6443, etcd: 2379, etcdPeer: 2380 },
    serviceCidr: SERVICE_CIDR,
    enter: first.namespaces.enterNetwork,
    controllerFlags: grace ? { 'node-monitor-grace-period': `${grace}s`, 'node-monitor-period': '1s' } : {},
  };
  // Of two CRDs with the same name the first is installed, so a caller can supply the real Gateway API.
  const manifests = [...(options.manifests ?? []), ...(options.ingress ? GATEWAY_API_CRDS : [])];
  return ControlPlane.start(workspace, environment, { ...options, manifests });
}

async function startEnforcer(node: RealNode, kubeconfig: string, options: ClusterOptions): Promise<void> {
  const enforcerOptions: EnforcerOptions = {
    kubeconfig,
    nodeName: node.name,
    cniResults: join(node.namespaces.varLib, 'cni/results'),
    hostProcesses: options.ingress ? [COREDNS_ENDPOINT] : [],
    delayMs: options.policyDelayMs,
    allowIcmp: options.policyAllowsIcmp,
  };
  const command = subprocessCommand('enforce', JSON.stringify(enforcerOptions));
  node.start('enforcer', [...node.namespaces.enterNetwork, ...command]);
  await node.waitForLog('enforcer', ENFORCER_READY_LINE);
}

async function waitUntilReady(workspace: Workspace, { client }: ControlPlane, node: RealNode): Promise<void> {
  await workspace.until(`the node ${node.name} to take pods`, async () => {
    const { spec, status } = (await client.api(NODES).get(node.name)) ?? {};
    return (
      !spec?.taints?.length &&
      status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True')
    );
  });
  const health = `http://${node.address}:10256/healthz`;
  await workspace.until(`kube-proxy on ${node.name}`, async () => (await fetch(health)).ok);
}
