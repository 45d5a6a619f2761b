import { readFileSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { addressInCidr } from '../cidr';
import { packBuiltInImages, PAUSE_IMAGE } from '../images/built-in';
import type { Workspace } from '../process/workspace';
import { goArch } from '../programs/release';
import { whichOrThrow } from '../programs/search';
import { NodeImages } from './node-images';
import type { RealNode } from './real-node';

const OVERLAYFS_MAGIC = 0x794c7630;
// A node's first addresses are for processes on the node, such as CoreDNS.
const RESERVED_ADDRESSES = 10;

// Each pod has a routed link of its own. With no shared segment, every packet passes the node's IP firewall.
const podNetwork = (subnet: string, addresses?: number): object => ({
  cniVersion: '0.4.0',
  name: 'pods',
  plugins: [
    {
      type: 'ptp',
      ipam: {
        type: 'host-local',
        ranges: [
          [
            {
              subnet,
              rangeStart: addressInCidr(subnet, RESERVED_ADDRESSES),
              rangeEnd: addresses && addressInCidr(subnet, RESERVED_ADDRESSES + addresses - 1),
            },
          ],
        ],
        routes: [{ dst: '0.0.0.0/0' }],
      },
    },
  ],
});

function containerdConfig(cniBin: string, cniConfig: string, snapshotter: string): string {
  return [
    'version = 2',
    // This plugin would create /opt/containerd on the host.
    'disabled_plugins = ["io.containerd.internal.v1.opt"]',
    '[plugins."io.containerd.grpc.v1.cri"]',
    `sandbox_image = "${PAUSE_IMAGE}"`,
    // Lowering an OOM score takes CAP_SYS_RESOURCE, which root in a sandbox often lacks.
    'restrict_oom_score_adj = true',
    // With AppArmor on, containerd would load a profile into the host's kernel.
    'disable_apparmor = true',
    'disable_hugetlb_controller = true',
    `containerd.snapshotter = "${snapshotter}"`,
    `cni.bin_dir = ${JSON.stringify(cniBin)}`,
    `cni.conf_dir = ${JSON.stringify(cniConfig)}`,
  ].join('\n');
}

function snapshotterFor({ dir }: Workspace): string {
  // Overlay mounts cannot be stacked, and when KIMO runs inside a container the workspace is usually on an overlay.
  return statfsSync(dir).type === OVERLAYFS_MAGIC ? 'native' : 'overlayfs';
}

/** The images of the nodes that are alive. Other processes find the same nodes from now on. */
export function publishImages(workspace: Workspace, nodes: readonly RealNode[]): NodeImages {
  const common = { path: workspace.path, snapshotter: snapshotterFor(workspace) };
  const runtimes = nodes.filter(({ isAlive }) => isAlive).map(({ namespaces: { enter } }) => ({ ...common, enter }));
  return NodeImages.create(workspace, runtimes);
}

/** Starts containerd on each node, with the built-in images. */
export async function startRuntimes(
  workspace: Workspace,
  nodes: readonly RealNode[],
  podAddresses?: number,
): Promise<void> {
  const cniBin = dirname(whichOrThrow('ptp', workspace.path));
  for (const node of nodes) {
    const cniConfig = dirname(node.write('cni/pods.conflist', podNetwork(node.podCidr, podAddresses)));
    const config = node.write('containerd.toml', containerdConfig(cniBin, cniConfig, snapshotterFor(workspace)));
    node.start('containerd', [...node.namespaces.enter, 'containerd', '--config', config]);
  }
  for (const node of nodes) await node.waitForLog('containerd', 'containerd successfully booted');

  const busybox = whichOrThrow('busybox', workspace.path);
  const applets = (await workspace.run([busybox, '--list'])).trim().split('\n');
  const archive = await packBuiltInImages(readFileSync(busybox), applets, goArch());
  await publishImages(workspace, nodes).import(() => archive);
}
