/** The services that every install runs. */
export const SERVICES = [
  'gateway',
  'backend-adapter',
  'template-controller',
  'instance-controller',
  'lifecycle-controller',
  'set-controller',
  'fence-controller',
  'check-controller',
] as const;

/** The router runs only with KIMO_EXPOSURE=router. */
export const ALL_SERVICES = [...SERVICES, 'router'] as const;

export type Service = (typeof ALL_SERVICES)[number];

/** The users in k8s/base/nats/users.conf. */
export const NATS_USERS: readonly Service[] = [
  'gateway',
  'backend-adapter',
  'instance-controller',
  'lifecycle-controller',
  'router',
];

/** Environment variables. A variable that is undefined or empty counts as unset. */
export type Settings = Readonly<Record<string, string | undefined>>;

export function servesHttp(service: Service): boolean {
  return service === 'gateway' || service === 'backend-adapter';
}
