import { LABELS, revisionSpecOf } from '@kimo/domain';
import { anInstance, aTemplateSpec } from '@kimo/testing';
import { EXPOSURE_KINDS } from '../exposure/exposure-kinds';
import { buildFence } from './fence';
import { buildPodSecurityContext } from './security';
import { buildServices, isSameService } from './services';
import { podSelector } from './workload-inputs';

const instance = anInstance();
const companions = [{ name: 'db', image: 'db', ports: [{ name: 'db', containerPort: 5432 }] }];
const inputs = { instance, revision: 'r1', revisionSpec: revisionSpecOf(aTemplateSpec({ companions })) };
const services = buildServices(inputs, EXPOSURE_KINDS.nodeport, false);

it("gives each Service's selector the label that the fence selects, as EKS's VPC CNI needs", () => {
  expect(services.map(({ spec }) => spec?.selector?.[LABELS.instance])).toEqual(
    Array(3).fill(buildFence(inputs, 'nodeport').spec.instanceRef),
  );
});

it('keeps a Service whose selector lacks that label, and replaces one that names another instance', () => {
  const isKept = (labels: Record<string, string>): boolean[] =>
    services.map((draft) => {
      const selector = { ...podSelector(instance, draft.spec?.selector?.[LABELS.container] ?? ''), ...labels };
      return isSameService({ metadata: instance.metadata, spec: { ...draft.spec, selector } }, draft);
    });
  expect([isKept({}), isKept({ [LABELS.instance]: 'other' })]).toEqual([Array(3).fill(true), Array(3).fill(false)]);
});

it('sets no sysctl under GKE Sandbox, and opens low ports under any other runtime', () => {
  const counts = ['gvisor', 'kata', undefined].map((runtime) => buildPodSecurityContext({}, runtime)?.sysctls?.length);
  expect(counts).toEqual([undefined, 1, 1]);
});
