import { type Draft, type NetworkFence, transportOf } from '@kimo/api';
import { childMeta, type Subject } from './subject';

export function fenceOf({ instance, blueprint }: Subject): Draft<NetworkFence> {
  const ingress = blueprint.containers.flatMap(({ name, ports }) =>
    ports
      .filter(({ expose }) => expose)
      .map((port) => ({ container: name, port: port.containerPort, protocol: transportOf(port) })),
  );
  return {
    metadata: childMeta(instance, 'fence'),
    spec: { instanceRef: instance.metadata.name, ingress, ...blueprint.network },
  };
}
