import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SignJWT } from 'jose';
import { packageRoot } from '@kimo/cluster';
import type { KubeClient } from '@kimo/kube';
import { NATS_USERS, type Service, type Settings } from './services';

export interface Secrets {
  readonly adminToken: string;
  readonly jwtSecret: string;
  readonly natsPasswords: Readonly<Partial<Record<Service, string>>>;
}

export interface Caller {
  readonly team: string;
  /** Default: `<team>-player`. */
  readonly player?: string;
  readonly teamName?: string;
  readonly playerName?: string;
  readonly admin?: boolean;
}

// The API server shortens a token's lifetime to its own maximum.
const TOKEN_SECONDS = 365 * 24 * 3600;

export const randomSecret = (): string => randomBytes(24).toString('hex');

/** Makes random secrets, except for those that the settings already give. */
export function newSecrets(settings: Settings = {}): Secrets {
  return {
    adminToken: settings.KIMO_ADMIN_TOKEN || randomSecret(),
    jwtSecret: settings.KIMO_JWT_SECRET || randomSecret(),
    natsPasswords: Object.fromEntries(NATS_USERS.map((user) => [user, randomSecret()])),
  };
}

/** The secrets that one service needs, and no others. */
export function secretSettings(
  { adminToken, jwtSecret, natsPasswords }: Secrets,
  service: Service,
): Record<string, string> {
  const password = natsPasswords[service];
  return {
    ...(password && { KIMO_NATS_PASSWORD: password }),
    ...(service === 'backend-adapter' && { KIMO_ADMIN_TOKEN: adminToken, KIMO_JWT_SECRET: jwtSecret }),
  };
}

/** A JWT that the generic backend accepts. */
export function playerToken(jwtSecret: string, caller: Caller): Promise<string> {
  const { team, teamName, player, playerName, admin } = caller;
  return new SignJWT({ team, team_name: teamName, name: playerName, ...(admin && { admin }) })
    .setProtectedHeader({ alg: 'HS256' })
    .setSubject(player ?? `${team}-player`)
    .setAudience('kimo')
    .setExpirationTime('30d')
    .sign(Buffer.from(jwtSecret));
}

/** The nats-server configuration for the users and permissions of k8s/base/nats, with these passwords. */
export function natsUsersConfig({ natsPasswords }: Secrets): string {
  const variables = NATS_USERS.map(
    (user) => `${user.toUpperCase().replaceAll('-', '_')}_PASSWORD: ${JSON.stringify(natsPasswords[user])}`,
  );
  return [...variables, readFileSync(join(packageRoot(), 'k8s/base/nats/users.conf'), 'utf8')].join('\n');
}

/** A kubeconfig with no more rights than the service's own ServiceAccount. `cluster` is a kubeconfig's entry. */
export async function serviceKubeconfig(
  admin: KubeClient,
  cluster: object,
  { systemNamespace, service }: { systemNamespace: string; service: Service },
): Promise<string> {
  const { status } = await admin.json<{ status: { token: string } }>({
    method: 'POST',
    path: `/api/v1/namespaces/${systemNamespace}/serviceaccounts/${service}/token`,
    body: { spec: { expirationSeconds: TOKEN_SECONDS } },
  });
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'kimo', cluster }],
    users: [{ name: service, user: { token: status.token } }],
    contexts: [{ name: service, context: { cluster: 'kimo', user: service } }],
    'current-context': service,
  });
}
