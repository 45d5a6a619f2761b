import { isProperSubnet, singleAddressCidr } from '@kimo/domain';
import ipaddr from 'ipaddr.js';
import { podSecurityFor } from '@kimo/stack';
import type { StorageOrIngressClass, ClusterFacts, ExistingInstall } from './cluster-facts';

/** What the user asked for. */
export interface InstallChoices {
  readonly image: string;
  readonly domain: string;
  /** An empty value restores the setting's default. */
  readonly set?: Readonly<Record<string, string>>;
  readonly component?: readonly string[];
  readonly gatewayHost?: string;
  readonly ingressClass?: string;
  readonly storageClass?: string;
  readonly natsImage?: string;
  readonly pullSecret?: string;
}

/** Everything that the overlay is made from. */
export interface InstallPlan {
  readonly image: string;
  /** The folder under `k8s/` that the overlay builds on. */
  readonly base: 'base' | 'overlays/production';
  readonly settings: Readonly<Record<string, string>>;
  /** The kustomize components that the user named. */
  readonly extraComponents: readonly string[];
  readonly podSecurity: string;
  readonly replicas: Readonly<Record<string, number>>;
  readonly pullSecret?: string;
  /** Undefined leaves the gateway's Ingress as it is, or absent. */
  readonly ingress?: { readonly host: string; readonly className?: string };
  /** Undefined with a NATS of the user's own. */
  readonly nats?: Partial<ExistingInstall['nats']> & { readonly storageClass?: string };
}

const PRIVATE_RANGES = ['private', 'uniqueLocal', 'loopback', 'linkLocal'];
const OFFICIAL_NATS_IMAGE = /^nats:/;
// Every release of the production overlay has set these.
const PRODUCTION_MARKER_SETTINGS = ['KIMO_REQUIRE_SET', 'KIMO_NATS_REPLICAS'];

/** The public ones of these addresses and CIDRs that lie outside `listed`. Fences always close private ranges. */
export function unlistedPublicCidrs(addresses: readonly string[], listed: readonly string[]): string[] {
  const cidrs = addresses.map((text) => (text.includes('/') ? text : singleAddressCidr(text)));
  return [...new Set(cidrs)]
    .filter((cidr) => !PRIVATE_RANGES.includes(ipaddr.parseCIDR(cidr)[0].range()))
    .filter((cidr) => !listed.some((range) => range === cidr || isProperSubnet(cidr, range)));
}

export function clusterCidrsOf(settings: Readonly<Record<string, string>>): string[] {
  return settings.KIMO_CLUSTER_CIDRS?.split(',').flatMap((cidr) => cidr.trim() || []) ?? [];
}

/** The cluster's default class, or else its only class. */
function chooseClass(classes: readonly StorageOrIngressClass[] = []): string | undefined {
  return (classes.find(({ isDefault }) => isDefault) ?? (classes.length === 1 ? classes[0] : undefined))?.name;
}

function planSettings({ domain, set }: InstallChoices, facts: ClusterFacts | undefined): Record<string, string> {
  const earlier = facts?.existing?.settings ?? { KIMO_EXPOSURE: 'router' };
  const cidrs = clusterCidrsOf({ ...earlier, ...set });
  const usesRouter = (set?.KIMO_EXPOSURE ?? earlier.KIMO_EXPOSURE) === 'router';
  const settings = {
    ...(usesRouter && facts?.secretNames.includes('router-tls') && { KIMO_HTTPS: 'true' }),
    ...earlier,
    KIMO_DOMAIN: domain,
    ...set,
    KIMO_CLUSTER_CIDRS: [...cidrs, ...unlistedPublicCidrs(facts?.addresses ?? [], cidrs)].join(),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== ''));
}

function planIngress(choices: InstallChoices, facts: ClusterFacts | undefined): InstallPlan['ingress'] {
  const earlier = facts?.existing?.ingress;
  const className = choices.ingressClass ?? earlier?.className ?? chooseClass(facts?.ingressClasses);
  const isWanted = choices.gatewayHost ?? choices.ingressClass ?? (!facts || (!facts.existing && className));
  return isWanted ? { host: choices.gatewayHost ?? earlier?.host ?? `kimo.${choices.domain}`, className } : undefined;
}

function planNats(choices: InstallChoices, facts: ClusterFacts | undefined): InstallPlan['nats'] {
  const running = facts?.existing?.nats;
  if (!running)
    return { image: choices.natsImage, storageClass: choices.storageClass ?? chooseClass(facts?.storageClasses) };
  // The official image follows the manifests. Any other image is the user's own choice, such as a mirror's.
  const ownImage = OFFICIAL_NATS_IMAGE.test(running.image ?? '') ? undefined : running.image;
  return { ...running, image: choices.natsImage ?? ownImage };
}

/**
 * An install keeps its base. A single NATS server would lose its streams as a member of a cluster, and the production
 * overlay's settings would close every template that is in no set.
 */
function chooseBase(existing: ExistingInstall | undefined): InstallPlan['base'] {
  if (!existing) return 'overlays/production';
  const isProduction = existing.nats
    ? existing.nats.replicas !== 1
    : PRODUCTION_MARKER_SETTINGS.every((name) => name in existing.settings);
  return isProduction ? 'overlays/production' : 'base';
}

/** The user's choices come first, then what an existing install has, then what suits the cluster. */
export function planInstall(choices: InstallChoices, facts: ClusterFacts | undefined): InstallPlan {
  const existing = facts?.existing;
  const settings = planSettings(choices, facts);
  const keepsExceptions = settings.KIMO_ALLOWED_EXCEPTIONS === existing?.settings.KIMO_ALLOWED_EXCEPTIONS;
  return {
    image: choices.image,
    base: chooseBase(existing),
    settings,
    extraComponents: choices.component ?? [],
    podSecurity: (keepsExceptions && existing?.podSecurity) || podSecurityFor(settings.KIMO_ALLOWED_EXCEPTIONS),
    replicas: existing?.replicas ?? {},
    pullSecret: choices.pullSecret ?? existing?.pullSecret,
    ingress: planIngress(choices, facts),
    nats: settings.KIMO_NATS_URL ? undefined : planNats(choices, facts),
  };
}
