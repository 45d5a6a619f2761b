import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { waitFor } from '@kimo/cluster';
import { KubeClient } from '@kimo/kube';
import {
  ALL_SERVICES,
  applyManifests,
  crdManifests,
  exampleManifests,
  namespacesOf,
  natsUsersConfig,
  newSecrets,
  playerToken,
  provisionCluster,
  type Secrets,
  secretSettings,
  type Settings,
  formatStartupBanner,
} from '@kimo/stack';

interface BootstrapOptions {
  /** The path of the administrator's kubeconfig, which k3s writes once it runs. */
  readonly kubeconfig: string;
  /** The API server's URL as the other containers reach it. */
  readonly server: string;
  /** The volume that NATS and the services read. */
  readonly dir: string;
  /** The gateway's URL as the user reaches it. */
  readonly url: string;
}

/**
 * Prepares the cluster and writes each container's files. Every `docker compose up` runs this, and reuses the secrets.
 */
export async function bootstrap(
  { kubeconfig, server, dir, url }: BootstrapOptions,
  settings: Settings,
): Promise<string> {
  const write = (name: string, text: string, mode = 0o644): string => {
    writeFileSync(join(dir, name), text, { mode });
    return join(dir, name);
  };
  const { client, cluster } = await waitFor('the API server', async () => {
    const config = parse(readFileSync(kubeconfig, 'utf8')) as { clusters: [{ cluster: { server: string } }] };
    const cluster = Object.assign(config.clusters[0].cluster, { server });
    const client = KubeClient.fromFile(write('admin.kubeconfig', JSON.stringify(config), 0o600));
    await client.text({ method: 'GET', path: '/readyz' });
    return { client, cluster };
  });

  const secretsFile = join(dir, 'secrets.json');
  if (!existsSync(secretsFile)) write('secrets.json', JSON.stringify(newSecrets()), 0o600);
  const secrets = JSON.parse(readFileSync(secretsFile, 'utf8')) as Secrets;
  write('nats.conf', natsUsersConfig(secrets));

  await applyManifests(client, crdManifests());
  const kubeconfigs = await provisionCluster(client, cluster, settings);
  for (const service of ALL_SERVICES) {
    const env = {
      KUBECONFIG: write(`${service}.kubeconfig`, kubeconfigs[service]),
      ...secretSettings(secrets, service),
    };
    write(
      `${service}.env`,
      Object.entries(env)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(''),
    );
  }
  const examples = exampleManifests({ namespace: namespacesOf(settings).namespace, embedded: false });
  await waitFor('the CRDs to be served', () => applyManifests(client, examples).then(() => true));
  client.close();

  // Environment variables override Node's --env-file, so secrets that the user has set take precedence here too.
  const token = await playerToken(settings.KIMO_JWT_SECRET || secrets.jwtSecret, { team: 'demo', player: 'demo' });
  return formatStartupBanner({ url, playerToken: token, adminToken: settings.KIMO_ADMIN_TOKEN || secrets.adminToken });
}
