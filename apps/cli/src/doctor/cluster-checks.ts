import {
  type ChallengeTemplate,
  currentCondition,
  type CustomResourceKind,
  GROUP,
  KINDS,
  type KubeObject,
  VERSION,
} from '@kimo/crd';
import { DEPLOYMENTS, type Lease, LEASES, type ResourceType, SETS, TEMPLATES } from '@kimo/kube';
import { type JsonSchema, schemaOf } from '@kimo/schema';
import { formatCount } from '../command-line/output';
import { poll } from '../poll';
import { NOT_CANARIES } from './canaries';
import { type CheckResult, checkResult, resultFromProblems } from './check-result';
import type { Install } from './install';

interface CustomResourceDefinition extends KubeObject {
  spec: { versions: { name: string; served: boolean; schema?: { openAPIV3Schema: JsonSchema } }[] };
}

const CRDS: ResourceType<CustomResourceDefinition> = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  clusterScoped: true,
};
const CONTROLLERS = ['template', 'instance', 'lifecycle', 'set', 'fence', 'check'].map((name) => `${name}-controller`);
const REPLICA_LABEL = 'kimo.io/replica-of';
// A running replica renews its Lease several times within this period.
const RENEWAL_MS = 10_000;

function fieldPathsOf({ properties = {}, items }: JsonSchema, path: string): string[] {
  if (items) return fieldPathsOf(items, path);
  return Object.entries(properties).flatMap(([name, child]) => [
    `${path}.${name}`,
    ...fieldPathsOf(child, `${path}.${name}`),
  ]);
}

/** The API server silently discards a field that an older CRD lacks. */
function crdProblems(
  { kind, spec, status }: CustomResourceKind,
  definition: CustomResourceDefinition | undefined,
): string[] {
  const version = definition?.spec.versions.find(({ name, served }) => served && name === VERSION);
  if (!version) return [`${kind} is not installed: run kubectl apply -k crds`];
  const installed = new Set(fieldPathsOf(version.schema?.openAPIV3Schema ?? {}, ''));
  const missingField = [...fieldPathsOf(schemaOf(spec), '.spec'), ...fieldPathsOf(schemaOf(status), '.status')].find(
    (field) => !installed.has(field),
  );
  return missingField ? [`${kind} is out of date, and lacks ${missingField.slice(1)}: run kubectl apply -k crds`] : [];
}

export async function checkCrds({ client }: Install): Promise<CheckResult> {
  const problems = KINDS.map(async (kind) => crdProblems(kind, await client.api(CRDS).get(`${kind.plural}.${GROUP}`)));
  return resultFromProblems(
    'crds',
    'fail',
    (await Promise.all(problems)).flat(),
    `all ${KINDS.length} are installed and up to date`,
  );
}

/**
 * A replica counts as running once its Lease is seen to change. That needs no common clock, and works for pods and
 * local processes alike.
 */
export async function checkControllers(
  { client, systemNamespace }: Install,
  signal: AbortSignal,
): Promise<CheckResult> {
  const list = (): Promise<Lease[]> => client.api(LEASES, systemNamespace).list({ labelSelector: REPLICA_LABEL });
  const before = new Map((await list()).map(({ metadata, spec }) => [metadata.name, spec?.renewTime]));
  const listStoppedControllers = async (): Promise<string[]> => {
    const renewed = (await list()).filter(({ metadata, spec }) => before.get(metadata.name) !== spec?.renewTime);
    return CONTROLLERS.filter((name) => !renewed.some(({ metadata }) => metadata.labels?.[REPLICA_LABEL] === name));
  };
  const missing = await poll(
    listStoppedControllers,
    (names) => names.length === 0,
    before.size > 0 ? RENEWAL_MS : 0,
    signal,
  );
  const problems = missing.map((name) => `no replica of ${name} is renewing a Lease in ${systemNamespace}`);
  return resultFromProblems('controllers', 'fail', problems, `all ${CONTROLLERS.length} are running`);
}

export async function checkDeployments({ client, systemNamespace }: Install): Promise<CheckResult> {
  const deployments = await client.api(DEPLOYMENTS, systemNamespace).list();
  if (deployments.length === 0)
    return checkResult('deployments', 'skip', `${systemNamespace} has none, as when npm start runs the services`);
  const problems = deployments.flatMap(
    ({ metadata, spec: { replicas = 1 } = {}, status: { readyReplicas = 0 } = {} }) =>
      readyReplicas < replicas
        ? [`${metadata.name} has ${readyReplicas} of ${formatCount(replicas, 'replica')} ready`]
        : [],
  );
  return resultFromProblems('deployments', 'warn', problems, `every replica in ${systemNamespace} is ready`);
}

export async function checkTemplates({ client, namespace }: Install, signal: AbortSignal): Promise<CheckResult> {
  const hasReadyCondition = (template: ChallengeTemplate): boolean => currentCondition(template, 'Ready') !== undefined;
  const templates = await poll(
    () => client.api(TEMPLATES, namespace).list(NOT_CANARIES),
    (all) => all.every(hasReadyCondition),
    RENEWAL_MS,
    signal,
  );
  if (templates.length === 0) return checkResult('templates', 'warn', `there are none in the namespace ${namespace}`);
  const problems = templates.flatMap((template) => {
    const { status, message = 'the template controller has not checked it' } =
      currentCondition(template, 'Ready') ?? {};
    return status === 'True' ? [] : [`${template.metadata.name} is not ready: ${message}`];
  });
  const failingPulls = templates.flatMap((template) => {
    const { reason, message } = currentCondition(template, 'ImagesPulled') ?? {};
    return reason === 'PullFailing' ? [`${template.metadata.name} cannot pull its images ahead: ${message}`] : [];
  });
  const passMessage = `${formatCount(templates.length, 'template')} ready`;
  return resultFromProblems(
    'templates',
    problems.length > 0 ? 'fail' : 'warn',
    [...problems, ...failingPulls],
    passMessage,
  );
}

export async function checkSets({ client, namespace }: Install): Promise<CheckResult> {
  const [sets, templates] = await Promise.all([
    client.api(SETS, namespace).list(NOT_CANARIES),
    client.api(TEMPLATES, namespace).list(),
  ]);
  if (sets.length === 0) return checkResult('sets', 'skip', `there are none in the namespace ${namespace}`);
  const names = new Set(templates.map(({ metadata }) => metadata.name));
  const problems = sets.flatMap(({ metadata, spec }) =>
    spec.challenges
      .filter((name) => !names.has(name))
      .map((name) => `${metadata.name} names ${name}, which does not exist`),
  );
  return resultFromProblems('sets', 'fail', problems, `every challenge of ${formatCount(sets.length, 'set')} exists`);
}
