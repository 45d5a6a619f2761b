import type { Exposure } from '@kimo/domain';
import type { ExposureKind } from './exposure-kind';
import { gatewayExposure } from './gateway.exposure';
import { ingressExposure } from './ingress.exposure';
import { nodePortExposure } from './nodeport.exposure';
import { routerExposure } from './router.exposure';

/** The names are declared in @kimo/domain, because template validation and the fence controller need them too. */
export const EXPOSURE_KINDS: Readonly<Record<Exposure, ExposureKind>> = {
  nodeport: nodePortExposure,
  ingress: ingressExposure,
  gateway: gatewayExposure,
  router: routerExposure,
};
