import type { Endpoint } from '@kimo/crd';
import { endpointVariable, INSTANCE_FLAG_KEY, type ResolvedContainer } from '@kimo/domain';
import type { PodContainer } from './pod-types';

// The kubelet sets these even without service links. They are blanked, as they tell a player where the API server is.
const API_SERVER_VARIABLES = [
  ...['SERVICE_HOST', 'SERVICE_PORT', 'SERVICE_PORT_HTTPS', 'PORT'],
  ...['PORT_443_TCP', 'PORT_443_TCP_ADDR', 'PORT_443_TCP_PORT', 'PORT_443_TCP_PROTO'],
].map((name) => ({ name: `KUBERNETES_${name}`, value: '' }));

/** KIMO's variables come first, so that the author's variables can refer to them. */
export function buildEnvironment(
  { flag, env = [] }: ResolvedContainer,
  endpoints: readonly Endpoint[],
  secret: string,
): PodContainer['env'] {
  const addresses = endpoints.flatMap(({ name, host, port, url, ticket }) =>
    Object.entries({ HOST: host, PORT: String(port), URL: url, ...(ticket && { TICKET: ticket }) }).map(
      ([part, value]) => ({
        name: endpointVariable(name, part),
        value,
      }),
    ),
  );
  const flags = flag?.env
    ? [{ name: flag.env, valueFrom: { secretKeyRef: { name: secret, key: INSTANCE_FLAG_KEY } } }]
    : [];
  const authored = env.map(({ valueFrom, ...variable }) => {
    const field = valueFrom?.resourceFieldRef;
    const resourceFieldRef = field && { ...field, divisor: field.divisor?.toString() };
    return { ...variable, valueFrom: valueFrom && { ...valueFrom, resourceFieldRef } };
  });
  return [...API_SERVER_VARIABLES, ...addresses, ...flags, ...authored];
}
