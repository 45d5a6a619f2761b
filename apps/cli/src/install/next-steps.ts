import { SYSTEM_NAMESPACE } from './cluster-facts';
import type { InstallPlan } from './install-plan';
import { usesRouter } from './overlay';

const KUBECTL = `kubectl -n ${SYSTEM_NAMESPACE}`;

/** What is left for the organiser to do after a first install. */
export function listNextSteps(plan: InstallPlan, secrets: readonly string[]): string[] {
  const { ingress, settings } = plan;
  const hosts = `*.${settings.KIMO_DOMAIN}`;
  const steps = [
    usesRouter(plan) && `Point ${hosts} at the router's load balancer: ${KUBECTL} get service router`,
    usesRouter(plan) &&
      !secrets.includes('router-tls') &&
      `For HTTPS, put a certificate for ${hosts} in the TLS Secret router-tls, and run kimo install again.`,
    ingress
      ? `Point ${ingress.host} at your ingress controller, and put its certificate in the TLS Secret gateway-tls.`
      : `The gateway has no Ingress. --ingress-class adds one. Until then: ${KUBECTL} port-forward service/gateway 8080`,
    `Read the admin token: ${KUBECTL} get secret backend-adapter -o jsonpath='{.data.KIMO_ADMIN_TOKEN}' | base64 -d`,
    'Ship your challenges and their rounds with kimo deploy.',
  ];
  return steps.filter((step) => step !== false);
}
