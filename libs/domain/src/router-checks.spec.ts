import type { PortSpec, TemplateSpec } from '@kimo/crd';
import { describeErrors } from '@kimo/schema';
import type { Exposure } from './exposure';
import { templateProblems } from './template-checks';

type Case = [Partial<TemplateSpec>, Partial<PortSpec>, Exposure];

function problemsOf(...[spec, port, exposure]: Case): string {
  const ports = [{ name: 'shell', containerPort: 1337, expose: true, ...port }];
  return describeErrors(
    templateProblems({ ...spec, container: { image: 'app', ports } }, { allowedExceptions: [], exposure }),
  );
}

const idle = { idleTimeout: '10m' };

it.each<Case>([
  [{ ...idle, capture: {} }, {}, 'router'],
  [{ capture: { maxBytes: '32Mi' } }, { protocol: 'tls' }, 'router'],
  [{ ...idle, instanceMode: 'shared' }, { protocol: 'http' }, 'router'],
  [{ instanceMode: 'shared' }, { nodePort: 31_337 }, 'router'],
  [{ instanceMode: 'shared' }, { protocol: 'http', direct: true, nodePort: 31_337 }, 'router'],
  [{}, { direct: true }, 'nodeport'],
])('accepts %j with the port %j under %s', (...given) => {
  expect(problemsOf(...given)).toBe('');
});

it.each<[...Case, RegExp]>([
  [idle, { protocol: 'http' }, 'ingress', /idleTimeout needs KIMO_EXPOSURE=router, and the exposure is ingress/],
  [{ capture: {} }, {}, 'nodeport', /capture needs KIMO_EXPOSURE=router/],
  [idle, { direct: true }, 'router', /idleTimeout needs the router .* shell is direct/],
  [{ capture: {} }, { protocol: 'udp' }, 'router', /capture needs the router .* shell is udp/],
  [{ ...idle, instanceMode: 'shared' }, {}, 'router', /shell is tcp in shared mode/],
  [idle, { expose: false }, 'router', /idleTimeout needs a port with expose: true/],
  [{ capture: { maxBytes: '33Mi' } }, {}, 'router', /maxBytes must be from 1Ki to 32Mi/],
  [{ capture: { maxBytes: 0 } }, {}, 'router', /maxBytes must be from 1Ki to 32Mi/],
  [{}, { direct: true, expose: false }, 'router', /direct needs expose: true/],
  [{}, { direct: true, protocol: 'tls' }, 'router', /direct cannot be set on a tls port/],
])('refuses %j with the port %j under %s', (spec, port, exposure, message) => {
  expect(problemsOf(spec, port, exposure)).toMatch(message);
});
