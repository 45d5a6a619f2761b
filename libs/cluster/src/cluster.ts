import type { OutsideHost } from './node/outside-host';
import type { ProgressListener } from './programs/ensure';

export interface IngressPorts {
  httpPort: number;
  httpsPort: number;
}

export interface ClusterNode {
  name: string;
  /** The node's InternalIP. On a real node, NodePorts answer there. */
  address: string;
}

export interface ClusterOptions {
  /** `real` runs pods, and needs Linux and root. `simulated` only reports them as running. */
  nodes: 'real' | 'simulated';
  /** The number of real nodes, up to `MAX_NODES`. Default: 1. */
  nodeCount?: number;
  /** How long a real node may be silent before it is marked as unreachable. Default: Kubernetes' own, 50. */
  nodeMonitorGraceSeconds?: number;
  /** The directory for state and logs. It is wiped at start and removed at stop. */
  dir: string;
  /** CRDs to install before the controller manager starts, so that its garbage collector knows them at once. */
  manifests?: readonly object[];
  /** Objects by etcd key, stored before the API server starts. Unlike created objects, they keep their UIDs. */
  etcdSeed?: Readonly<Record<string, object>>;
  /** The resourceVersion from which the cluster counts, such as one of GKE's 19 digits. Default: 1. */
  firstResourceVersion?: string;
  /** Whether a real node enforces NetworkPolicy. Default: true. */
  enforcePolicy?: boolean;
  /** Leaves each new pod unfenced for this long, as kube-router does. A connection opened in that time stays open. */
  policyDelayMs?: number;
  /** Lets pings and ICMP errors pass every policy, as kube-router does. By default they need a rule without ports. */
  policyAllowsIcmp?: boolean;
  /** Whether the first real node also runs Traefik and CoreDNS. */
  ingress?: boolean;
  /** Where Traefik listens on the node. Default: 80 and 443. */
  ingressPorts?: IngressPorts;
  /** How many addresses each real node has for pods. With few, a new pod soon gets an earlier pod's. Default: 4,085. */
  podAddresses?: number;
  /** The controller manager's requests per second. Default: Kubernetes' own. */
  controllerQps?: number;
  /** The API server's range of NodePorts, such as `20000-32767`. */
  nodePortRange?: string;
  /** Records ServiceAccounts' requests, one JSON object a line, in `Cluster.auditLog`. */
  auditLog?: boolean;
  /** Lets etcd skip fsync. */
  fastDisk?: boolean;
  /** Receives progress messages, including a notice before any program is installed. */
  onProgress?: ProgressListener;
}

export interface Cluster {
  /** The path of an administrator's kubeconfig that works from the host. */
  kubeconfig: string;
  /** The nodes that the cluster started with. */
  nodes: readonly ClusterNode[];
  /** The first node's InternalIP. The embedded API server and Traefik answer there. */
  nodeAddress: string;
  /** The address ranges of the pods, the Services and the nodes. */
  clusterCidrs: string[];
  /** A PATH that holds kubectl. */
  path: string;
  dnsAddress?: string;
  ingress?: IngressPorts & { className: string };
  auditLog?: string;
  /** The state directory of a real cluster, through which another process can open its `NodeImages`. */
  nodeDir?: string;
  /** How one of the machine's programs joins the first real node's network, from which every pod can be reached. */
  nodeNetwork?: {
    /** A command prefix. The program keeps its pid, and sees the machine's files. */
    enter: readonly string[];
    /** The machine's own address, as seen from that network. */
    hostAddress: string;
  };
  /** Loads an OCI or `docker save` archive into every real node. */
  importImage(tarPath: string): Promise<void>;
  /** Attaches a fake internet host with TCP listeners (default: ports 80 and 443) to the real nodes, until `stop`. */
  addOutsideHost(address: string, ports?: readonly number[]): Promise<OutsideHost>;
  /** Runs one of the machine's programs inside a real node (default: the first), and gives its output. */
  runOnNode(command: readonly string[], nodeName?: string): Promise<string>;
  /**
   * Ends a real node and its pods for good, as a power cut would, and tells Kubernetes nothing. The control plane,
   * Traefik and CoreDNS outlive the first node.
   */
  killNode(name: string): Promise<void>;
  /** Cordons a real node and evicts its pods with `kubectl drain`. Resolves once they are gone. */
  drainNode(name: string): Promise<void>;
  /**
   * Kills the API server, keeps it down for `down` milliseconds or while the function `down` runs, and resolves once
   * the server is ready again.
   */
  restartApiServer(down?: number | (() => Promise<unknown>)): Promise<void>;
  /** Keeps the controller manager, and so the garbage collector, down while `action` runs. */
  withoutControllerManager(action: () => Promise<unknown>): Promise<void>;
  /** Discards etcd's history, so that a read of an earlier version gets 410 Gone. */
  compactEtcd(): Promise<void>;
  stop(): Promise<void>;
}

export type RealNodeActions = Pick<Cluster, 'importImage' | 'addOutsideHost' | 'runOnNode' | 'killNode' | 'drainNode'>;
