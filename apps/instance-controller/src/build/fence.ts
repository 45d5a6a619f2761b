import type { NetworkFence, NewObject } from '@kimo/crd';
import { type Exposure, LABELS, transportOf } from '@kimo/domain';
import { exposedPortsOf } from './exposed-ports';
import { buildChildMetadata, type WorkloadInputs } from './workload-inputs';

export function buildFence(inputs: WorkloadInputs, exposure: Exposure): NewObject<NetworkFence> {
  const { instance, revisionSpec } = inputs;
  const ingress = exposedPortsOf(inputs, exposure)
    .filter(({ access }) => access !== 'internal')
    .map((port) => ({
      container: port.container,
      port: port.containerPort,
      protocol: transportOf(port),
      ...(port.access === 'routed' && exposure === 'router' && { routerOnly: true }),
    }));
  const metadata = buildChildMetadata(instance, 'fence');
  const [main, ...companions] = revisionSpec.containers;
  // This label tells the fence controller that the instance has one container, so that one policy is enough.
  const soleContainerLabel = main && companions.length === 0 && { [LABELS.container]: main.name };
  return {
    metadata: { ...metadata, labels: { ...metadata.labels, ...soleContainerLabel } },
    spec: { instanceRef: instance.metadata.name, ingress, ...revisionSpec.network },
  };
}
