import { type StorageOrIngressClass, type ClusterFacts, SYSTEM_NAMESPACE } from './cluster-facts';
import type { InstallChoices, InstallPlan } from './install-plan';

type PlanRule = (plan: InstallPlan, facts: ClusterFacts, choices: InstallChoices) => string | false | undefined;

// The manifests use a preStop sleep and ValidatingAdmissionPolicies.
const OLDEST_MINOR_VERSION = 30;

const namesOf = (classes: readonly StorageOrIngressClass[]): string =>
  classes.map(({ name }) => name).join(', ') || 'none';

const versionTooOld: PlanRule = (_plan, { version }) =>
  Number(/^v1\.(\d+)/.exec(version)?.[1]) < OLDEST_MINOR_VERSION &&
  `The cluster runs Kubernetes ${version}, and KIMO needs 1.${OLDEST_MINOR_VERSION} or later.`;

const storageClassMissing: PlanRule = ({ nats }, { storageClasses }) => {
  if (!nats || nats.volumeClaims || storageClasses.some(({ name }) => name === nats.storageClass)) return false;
  const cause = nats.storageClass ? `no StorageClass ${nats.storageClass}` : 'no default StorageClass';
  return `NATS needs volumes, and the cluster has ${cause}. Name a class with --storage-class (it has: ${namesOf(storageClasses)}).`;
};

const storageClassImmutable: PlanRule = ({ nats }, _facts, { storageClass }) =>
  storageClass !== undefined &&
  nats?.volumeClaims?.some(({ spec }) => spec?.storageClassName !== storageClass) &&
  `NATS already has its volumes, and Kubernetes cannot change their class. Leave out --storage-class. If NATS has never run, remove it first: kubectl -n ${SYSTEM_NAMESPACE} delete statefulset,pvc -l app.kubernetes.io/name=nats`;

const ingressClassMissing: PlanRule = ({ ingress }, { ingressClasses }) => {
  if (!ingress || ingressClasses.some(({ name }) => name === ingress.className)) return false;
  const cause = ingress.className ? `no IngressClass ${ingress.className}` : 'no default IngressClass';
  return `The gateway's Ingress needs a class, and the cluster has ${cause}. Name a class with --ingress-class (it has: ${namesOf(ingressClasses)}).`;
};

const pullSecretMissing: PlanRule = ({ pullSecret }, { secretNames }) =>
  pullSecret &&
  !secretNames.includes(pullSecret) &&
  `There is no Secret ${pullSecret} in the namespace ${SYSTEM_NAMESPACE}. Create the namespace and the Secret first.`;

const RULES = [versionTooOld, storageClassMissing, storageClassImmutable, ingressClassMissing, pullSecretMissing];

/** What the cluster lacks for this plan, in sentences. */
export function findPlanProblems(plan: InstallPlan, facts: ClusterFacts, choices: InstallChoices): string[] {
  return RULES.flatMap((rule) => rule(plan, facts, choices) || []);
}
