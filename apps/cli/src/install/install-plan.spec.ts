import type { ClusterFacts, ExistingInstall } from './cluster-facts';
import { parseDomain, parseSetting } from './option-parsers';
import { type InstallChoices, planInstall } from './install-plan';
import { kustomizationOf } from './overlay';
import { findPlanProblems } from './plan-problems';

const CHOICES: InstallChoices = { image: 'registry.example/kimo:1', domain: 'ctf.example' };
const classes = (...names: string[]): ClusterFacts['storageClasses'] =>
  names.map((name) => ({ name: name.replace('*', ''), isDefault: name.endsWith('*') }));
const aCluster = (facts: Partial<ClusterFacts> = {}): ClusterFacts => ({
  version: 'v1.34.1-gke.100',
  storageClasses: classes('slow', 'fast*'),
  ingressClasses: classes('traefik'),
  addresses: [],
  secretNames: [],
  ...facts,
});

it('fills in the classes, the public address ranges and HTTPS from the cluster', () => {
  const addresses = [
    '10.42.0.0/24',
    '34.118.224.0/20',
    '192.168.1.4',
    '203.0.113.7',
    '203.0.113.7',
    'fd00::1',
    '2001:db8::1',
  ];
  expect(planInstall(CHOICES, aCluster({ addresses, secretNames: ['router-tls'] }))).toMatchObject({
    settings: {
      KIMO_EXPOSURE: 'router',
      KIMO_DOMAIN: 'ctf.example',
      KIMO_HTTPS: 'true',
      KIMO_CLUSTER_CIDRS: '34.118.224.0/20,203.0.113.7/32,2001:db8::1/128',
    },
    podSecurity: 'restricted',
    ingress: { host: 'kimo.ctf.example', className: 'traefik' },
    nats: { storageClass: 'fast' },
  });
});

describe('an upgrade', () => {
  const volumeClaims = [{ spec: { storageClassName: 'slow' } }];
  const existing: ExistingInstall = {
    settings: { KIMO_BACKEND: 'ctfd', KIMO_LOG_LEVEL: 'debug', KIMO_CLUSTER_CIDRS: '198.51.100.0/24' },
    replicas: { gateway: 5 },
    podSecurity: 'baseline',
    ingress: { host: 'play.example', className: 'nginx' },
    isGatewayReady: true,
    nats: { replicas: 1, image: 'mirror.example/nats:2', volumeClaims },
  };
  const cluster = aCluster({ existing, addresses: ['203.0.113.7'] });

  it('keeps the exposure, settings, replicas, Ingress and NATS that it finds', () => {
    const plan = planInstall({ ...CHOICES, set: { KIMO_LOG_LEVEL: '' } }, cluster);
    expect(plan).toEqual({
      image: CHOICES.image,
      base: 'base',
      settings: {
        KIMO_BACKEND: 'ctfd',
        KIMO_DOMAIN: 'ctf.example',
        KIMO_CLUSTER_CIDRS: '198.51.100.0/24,203.0.113.7/32',
      },
      extraComponents: [],
      podSecurity: 'baseline',
      replicas: { gateway: 5 },
      nats: existing.nats,
    });
    expect(kustomizationOf(plan)).toMatchObject({
      resources: ['kimo-manifests/k8s/base'],
      components: ['kimo-manifests/k8s/components/single-image'],
      replicas: [{ name: 'gateway', count: 5 }],
    });
  });

  it("changes only the named part of the gateway's Ingress", () => {
    const ingressWith = (more: Partial<InstallChoices>): unknown =>
      planInstall({ ...CHOICES, ...more }, cluster).ingress;
    expect(ingressWith({ ingressClass: 'traefik' })).toEqual({ host: 'play.example', className: 'traefik' });
    expect(ingressWith({ gatewayHost: 'new.example' })).toEqual({ host: 'new.example', className: 'nginx' });
  });

  it.each([
    [{}, 'base'],
    [{ KIMO_NATS_REPLICAS: '1' }, 'base'],
    [{ KIMO_NATS_REPLICAS: '1', KIMO_REQUIRE_SET: 'false' }, 'overlays/production'],
  ])("with the user's own NATS and the settings %j, builds on %s", (more, base) => {
    const settings = { KIMO_NATS_URL: 'nats://own:4222', ...more };
    const plan = planInstall(CHOICES, aCluster({ existing: { settings, replicas: {}, isGatewayReady: true } }));
    expect(kustomizationOf(plan)).toHaveProperty('resources', [`kimo-manifests/k8s/${base}`]);
  });

  it('adds the components that it is asked for', () => {
    const plan = planInstall({ ...CHOICES, component: ['prometheus'] }, cluster);
    expect(kustomizationOf(plan)).toHaveProperty('components.1', 'kimo-manifests/k8s/components/prometheus');
  });

  it('changes Pod Security with the exceptions', () => {
    const set = { KIMO_ALLOWED_EXCEPTIONS: 'docker,unconfined' };
    expect(planInstall({ ...CHOICES, set }, cluster).podSecurity).toBe('privileged');
  });

  it('refuses another storage class, and accepts the same one', () => {
    const problemsWith = (storageClass: string): string[] =>
      findPlanProblems(planInstall({ ...CHOICES, storageClass }, cluster), cluster, { ...CHOICES, storageClass });
    expect(problemsWith('fast')).toEqual([expect.stringContaining('cannot change their class')]);
    expect(problemsWith('slow')).toEqual([]);
  });
});

it.each<[Partial<ClusterFacts>, Partial<InstallChoices>, string[]]>([
  [{}, {}, []],
  [{ version: 'v1.29.9+k3s1' }, {}, ['needs 1.30 or later']],
  [
    { storageClasses: classes('a', 'b') },
    {},
    ['no default StorageClass. Name a class with --storage-class (it has: a, b)'],
  ],
  [{ storageClasses: [] }, { set: { KIMO_NATS_URL: 'nats://own:4222' } }, []],
  [{}, { storageClass: 'fats', pullSecret: 'login' }, ['no StorageClass fats', 'no Secret login']],
  [{ ingressClasses: [] }, {}, []],
  [{ ingressClasses: [] }, { gatewayHost: 'play.example' }, ['no default IngressClass']],
])('finds what a cluster with %j lacks for %j', (facts, more, expected) => {
  const [cluster, choices] = [aCluster(facts), { ...CHOICES, ...more }];
  const problems = findPlanProblems(planInstall(choices, cluster), cluster, choices);
  expect(problems).toEqual(expected.map((text) => expect.stringContaining(text)));
});

it('reads settings and domains as people type them, and refuses a secret', () => {
  expect(parseSetting('KIMO_TLS_SECRET=a=b', { KIMO_HTTPS: 'true' })).toEqual({
    KIMO_HTTPS: 'true',
    KIMO_TLS_SECRET: 'a=b',
  });
  expect(parseDomain(' CTF.Example. ')).toBe('ctf.example');
  expect(() => parseSetting('KIMO_JWT_SECRET=x')).toThrow('ConfigMap');
  expect(() => parseSetting('KIMO_EXPOSUR=router')).toThrow('No service has');
  expect(() => parseSetting('KIMO_EXPOSURE=foo')).toThrow('one of');
  expect(() => parseSetting('KIMO_CLUSTER_CIDRS=10.0.0.1/8')).toThrow('a range');
  expect(() => parseSetting('backend=ctfd')).toThrow('such as');
  for (const text of ['https://ctf.example', '*.ctf.example', '10.0.0.1'])
    expect(() => parseDomain(text)).toThrow('DNS name');
});
