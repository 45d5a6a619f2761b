import { namespacesOf, NATS_USERS, newSecrets, randomSecret, secretSettings } from '@kimo/stack';

export interface SecretManifest {
  readonly apiVersion: 'v1';
  readonly kind: 'Secret';
  readonly metadata: { readonly name: string; readonly namespace: string };
  readonly stringData: Record<string, string>;
}

/** The Secrets that an install needs, with new random values. */
export function newSecretManifests(): SecretManifest[] {
  const secrets = newSecrets();
  const contents = {
    ...Object.fromEntries(NATS_USERS.map((service) => [service, secretSettings(secrets, service)])),
    nats: { PEER_PASSWORD: randomSecret() },
  };
  const namespace = namespacesOf({}).systemNamespace;
  return Object.entries(contents).map(([name, stringData]) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace },
    stringData,
  }));
}
