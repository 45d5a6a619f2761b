import type { ContainerSpec, TemplateSpec } from '@kimo/crd';
import type { ImportedChallenge } from '../import/challenge';
import { toDnsLabel } from '../import/model';

const SECRET_REFERENCES = ['secretKeyRef', 'flagSecretRef', 'imagePullSecrets'];
const MAX_NAME_LENGTH = 63;

function renameSecrets(value: unknown, names: ReadonlyMap<string, string>, isReference = false): unknown {
  if (Array.isArray(value)) return value.map((item) => renameSecrets(item, names, isReference));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]: [string, unknown]) => [
      key,
      (isReference && key === 'name' && names.get(String(child))) ||
        renameSecrets(child, names, SECRET_REFERENCES.includes(key)),
    ]),
  );
}

/** Another instance of the challenge, such as that of `kimo dev`, may hold its fixed addresses. */
function withoutFixedAddresses(container: ContainerSpec): ContainerSpec {
  return {
    ...container,
    ports: container.ports?.map((port) => ({ ...port, nodePort: undefined, hostname: undefined })),
  };
}

/** Leaves out what would start further instances, hold the test's own instance back, or need the router. */
function forOneInstance(spec: TemplateSpec): TemplateSpec {
  return {
    ...spec,
    ...{ pool: undefined, prePull: undefined, paused: undefined, pow: undefined },
    ...{ idleTimeout: undefined, capture: undefined },
    shared: spec.shared && { ...spec.shared, alwaysOn: undefined },
    check: spec.check && { ...spec.check, gate: undefined, every: undefined },
    container: withoutFixedAddresses(spec.container),
    companions: spec.companions?.map(withoutFixedAddresses),
  };
}

/** The challenge under names that end with `suffix`, so that a test changes no template or Secret of the cluster. */
export function temporaryCopy(challenge: ImportedChallenge, suffix: string): ImportedChallenge {
  const { template, secrets } = challenge;
  const name = `${toDnsLabel(template.metadata.name, MAX_NAME_LENGTH - suffix.length - 1)}-${suffix}`;
  const names = new Map(Object.keys(secrets).map((secret) => [secret, `${secret}-${suffix}`]));
  const spec = renameSecrets(forOneInstance(template.spec), names) as TemplateSpec;
  return {
    ...challenge,
    template: { ...template, metadata: { ...template.metadata, name }, spec },
    secrets: Object.fromEntries(Object.entries(secrets).map(([secret, data]) => [names.get(secret) ?? secret, data])),
  };
}
