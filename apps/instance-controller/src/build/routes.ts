import type { KubeObject, NewObject } from '@kimo/crd';
import { digestOf } from '@kimo/domain';
import type { Route } from '@kimo/kube';
import type { RouteKind, RoutingSettings } from '../exposure/exposure-kind';
import { routedHost } from './endpoints';
import { exposedPortsOf } from './exposed-ports';
import { serviceName } from './services';
import { buildChildMetadata, CHILD_ANNOTATIONS, type WorkloadInputs } from './workload-inputs';

/** One route of the given kind for each routed port of that kind's protocol. */
export function buildRoutes(inputs: WorkloadInputs, routing: RoutingSettings, kind: RouteKind): NewObject<Route>[] {
  const { instance } = inputs;
  return exposedPortsOf(inputs, routing.exposure.name)
    .filter((port) => port.access === 'routed' && port.protocol === kind.protocol)
    .map((port) => {
      const service = serviceName(instance, 'routed', port.container);
      const backend = { host: routedHost(instance, port, routing), service, port: port.containerPort };
      const spec = kind.buildSpec(backend, routing);
      const annotations = { [CHILD_ANNOTATIONS.inputs]: digestOf(16, spec) };
      return { metadata: { ...buildChildMetadata(instance, port.name), annotations }, spec };
    });
}

/**
 * The API server adds defaults to a route's spec, so specs cannot be compared. Generation 1 proves that nobody edited
 * it.
 */
export function isSameRoute({ metadata }: KubeObject, draft: NewObject<Route>): boolean {
  const { inputs } = CHILD_ANNOTATIONS;
  return metadata.generation === 1 && metadata.annotations?.[inputs] === draft.metadata.annotations?.[inputs];
}
