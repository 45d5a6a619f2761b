import type { TemplateSpec } from '@kimo/crd';
import { MAX_CAPTURE_BYTES } from './capture';
import { type Exposure, isRouted } from './exposure';
import { quantityValue } from './resource-limits';
import { instanceModeOf, type ResolvedPort, type RevisionSpec } from './revision-spec';
import type { TemplateCheckSettings, TemplateProblem } from './template-problem';

function whyOnNodePort({ protocol, direct }: ResolvedPort): string {
  if (protocol === 'udp') return 'is udp';
  return direct ? 'is direct' : 'is tcp in shared mode';
}

/** Why the router does not see every connection to the template's instances, if it does not. */
function whyNotCarried(spec: TemplateSpec, { containers }: RevisionSpec, exposure: Exposure): string | undefined {
  if (exposure !== 'router') return `needs KIMO_EXPOSURE=router, and the exposure is ${exposure}`;
  const exposed = containers.flatMap(({ ports }) => ports).filter(({ expose }) => expose);
  if (exposed.length === 0) return 'needs a port with expose: true';
  const port = exposed.find((each) => !isRouted(each, exposure, instanceModeOf(spec) === 'shared'));
  return (
    port &&
    `needs the router to carry every exposed port, and ${port.name} ${whyOnNodePort(port)}, so it gets a NodePort`
  );
}

/** Only the router can tell that an instance is idle, wake it, or capture its traffic. */
export function* routerNeeded(
  spec: TemplateSpec,
  revisionSpec: RevisionSpec,
  { exposure }: TemplateCheckSettings,
): Iterable<TemplateProblem> {
  for (const field of ['idleTimeout', 'capture'] as const) {
    const message = spec[field] && whyNotCarried(spec, revisionSpec, exposure);
    if (message) yield { reason: 'RouterNeeded', path: [field], message };
  }
}

export function* captureSizeInvalid({ capture }: TemplateSpec): Iterable<TemplateProblem> {
  if (capture?.maxBytes === undefined) return;
  const bytes = quantityValue(capture.maxBytes);
  if (bytes >= 2 ** 10 && bytes <= MAX_CAPTURE_BYTES) return;
  const message = `must be from 1Ki to ${MAX_CAPTURE_BYTES / 2 ** 20}Mi`;
  yield { reason: 'InvalidCapture', path: ['capture', 'maxBytes'], message };
}
