import type { ExposureKind } from './exposure-kind';
import { ingressProbeTarget } from './ingress-probe-target';

/** Exposed ports get NodePorts. A `tls` port must be routed, so only a revision from another exposure can have one. */
export const nodePortExposure: ExposureKind = {
  name: 'nodeport',
  requiredSettings: [],
  routeKinds: [],
  routedProbeTarget: ingressProbeTarget,
};
