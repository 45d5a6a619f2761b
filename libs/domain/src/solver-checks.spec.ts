import type { CheckSpec, TemplateSpec } from '@kimo/crd';
import { templateProblems } from './template-checks';

const ports = [{ name: 'http', containerPort: 80, expose: true }];
const flagKey = { name: 'flags', key: 'flag' };

function problemsOf(check: CheckSpec, more: Partial<TemplateSpec> = {}): string[] {
  const spec = { flagSecretRef: { name: 'flags' }, container: { image: 'web', ports }, ...more };
  return templateProblems(
    { ...spec, check: { image: 'solver', ...check } },
    { allowedExceptions: [], exposure: 'nodeport' },
  ).map(({ reason, path }) => `${reason} ${path.join('.')}`);
}

it("accepts a solver that uses another key of the flag's Secret", () => {
  expect(problemsOf({ files: [{ path: '/key', secretKeyRef: { ...flagKey, key: 'ssh' } }] })).toEqual([]);
});

it.each<[CheckSpec, Partial<TemplateSpec>, string]>([
  [{ image: undefined }, {}, 'ImageMissing check.image'],
  [{ files: [{ path: '/solve' }] }, {}, 'InvalidFile check.files.0'],
  [{ resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } }, {}, 'InvalidResources check.resources.requests.cpu'],
  [{ env: [{ name: 'F', valueFrom: { secretKeyRef: flagKey } }] }, {}, 'InvalidCheck check.env.0'],
  [{ files: [{ path: '/f', secretKeyRef: flagKey }] }, {}, 'InvalidCheck check.files.0'],
  [{ files: [{ path: '/f', content: '$(FLAG)' }] }, {}, 'InvalidCheck check.files.0'],
  [{}, { flagSecretRef: undefined }, 'InvalidCheck check'],
  [{}, { container: { image: 'web' } }, 'InvalidCheck check'],
])('refuses %j with %j', (check, more, problem) => {
  expect(problemsOf(check, more)).toEqual([problem]);
});
