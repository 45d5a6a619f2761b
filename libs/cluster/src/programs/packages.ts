export const KUBERNETES_VERSION = '1.34.3';

/** Programs that are installed together, and where they can come from. */
export interface Package {
  /** The package's name in the cache. A pinned version is part of the name, so that a new pin causes a new install. */
  readonly name: string;
  readonly programs: readonly string[];
  /** Where systems keep these programs, if not on PATH. */
  readonly extraDirs?: readonly string[];
  /** A copy found on the system is used only if it prints this when given these arguments. */
  readonly version?: { readonly args: readonly string[]; readonly pattern: RegExp };
  /** A copy found on the system is used only if it is statically linked. */
  readonly static?: boolean;
  /**
   * A Debian package to unpack into the cache. That suits self-contained programs: it needs no root, registers no
   * daemon, and cannot displace a package that conflicts with it, such as Docker's containerd.
   */
  readonly unpack?: string;
  /** Debian packages to install first, for the shared libraries that an unpacked program needs. */
  readonly libraries?: readonly string[];
  /** A Debian package to install, for programs that need shared libraries. It must not register a daemon. */
  readonly apt?: string;
  /** A conda-forge package. */
  readonly conda?: string;
  /** The programs are files of the official Kubernetes release. */
  readonly release?: boolean;
}

const sameMinor = new RegExp(`\\bv${KUBERNETES_VERSION.split('.', 2).join('\\.')}\\.`);

export const PACKAGES = [
  {
    name: `kubernetes-server-${KUBERNETES_VERSION}`,
    programs: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet', 'kube-proxy'],
    version: { args: ['--version'], pattern: sameMinor },
    conda: `kubernetes-server=${KUBERNETES_VERSION}`,
    release: true,
  },
  {
    name: `kubernetes-client-${KUBERNETES_VERSION}`,
    programs: ['kubectl'],
    version: { args: ['version', '--client'], pattern: sameMinor },
    conda: `kubernetes-client=${KUBERNETES_VERSION}`,
    release: true,
  },
  { name: 'etcd', programs: ['etcd'], unpack: 'etcd-server', conda: 'etcd' },
  { name: 'nats-server', programs: ['nats-server'], unpack: 'nats-server', conda: 'nats-server' },
  { name: 'containerd', programs: ['containerd', 'containerd-shim-runc-v2', 'ctr'], unpack: 'containerd' },
  { name: 'runc', programs: ['runc'], unpack: 'runc' },
  {
    name: 'cni-plugins',
    programs: ['ptp', 'host-local', 'loopback'],
    extraDirs: ['/usr/lib/cni', '/usr/libexec/cni', '/opt/cni/bin'],
    unpack: 'containernetworking-plugins',
  },
  { name: 'busybox-static', programs: ['busybox'], static: true, unpack: 'busybox-static' },
  { name: 'iptables', programs: ['iptables'], apt: 'iptables' },
  { name: 'nftables', programs: ['nft'], apt: 'nftables' },
  { name: 'conntrack', programs: ['conntrack'], apt: 'conntrack' },
  { name: 'iproute2', programs: ['ip'], apt: 'iproute2' },
  { name: 'util-linux', programs: ['unshare', 'nsenter'], apt: 'util-linux' },
  { name: 'openssl', programs: ['openssl'], apt: 'openssl', conda: 'openssl' },
  {
    name: 'traefik-3.7.1',
    programs: ['traefik'],
    version: { args: ['version'], pattern: /Version:\s+v?3\.7\./ },
    conda: 'traefik=3.7.1',
  },
  { name: 'chromium', programs: ['chromium'], apt: 'chromium' },
  { name: 'coredns', programs: ['coredns'], conda: 'coredns' },
  { name: 'buildah', programs: ['buildah'], apt: 'buildah' },
  { name: 'docker-registry', programs: ['docker-registry'], unpack: 'docker-registry' },
  { name: 'mmdebstrap', programs: ['mmdebstrap'], apt: 'mmdebstrap' },
  { name: 'e2fsprogs', programs: ['mke2fs'], apt: 'e2fsprogs' },
  { name: 'qemu', programs: ['qemu-system-x86_64'], apt: 'qemu-system-x86' },
  { name: 'openssh-client', programs: ['ssh'], apt: 'openssh-client' },
  { name: 'netcat-openbsd', programs: ['nc.openbsd'], apt: 'netcat-openbsd' },
  { name: 'dropbear', programs: ['dropbear', 'dropbearkey'], apt: 'dropbear-bin' },
  { name: 'promtool', programs: ['promtool'], unpack: 'prometheus', conda: 'prometheus' },
  {
    name: 'docker-compose',
    programs: ['docker-compose'],
    version: { args: ['version'], pattern: /^Docker Compose version v?[2-9]/ },
    conda: 'docker-compose',
  },
  { name: 'tshark', programs: ['tshark'], apt: 'tshark' },
  { name: 'ncat', programs: ['ncat'], apt: 'ncat' },
  { name: 'curl', programs: ['curl'], apt: 'curl', conda: 'curl' },
  {
    name: 'haproxy',
    programs: ['haproxy'],
    unpack: 'haproxy',
    libraries: ['liblua5.3-0', 'libopentracing-c-wrapper0'],
  },
  { name: 'wrk', programs: ['wrk'], apt: 'wrk' },
  { name: 'python', programs: ['python3'], apt: 'python3', conda: 'python' },
  {
    name: 'ruff-0.16',
    programs: ['ruff'],
    version: { args: ['--version'], pattern: /^ruff 0\.16\./ },
    conda: 'ruff=0.16',
  },
  { name: 'mypy-2', programs: ['mypy'], version: { args: ['--version'], pattern: /^mypy 2\./ }, conda: 'mypy=2' },
  { name: 'actionlint', programs: ['actionlint'], conda: 'actionlint' },
] as const satisfies readonly Package[];

export type Program = (typeof PACKAGES)[number]['programs'][number];
