import { randomBytes } from 'node:crypto';
import { waitForCheck } from '../check/wait-for-check';
import { type Manifest, secretManifests } from '../deploy/manifests';
import { assertReady } from '../dev/assert-ready';
import type { DevCluster } from '../dev/dev-cluster';
import { waitForRevisionInGateway } from '../dev/dev-instance';
import type { ImportedChallenge } from '../import/challenge';
import { probeChallenge } from './probe-challenge';
import { temporaryCopy } from './temporary-copy';
import { outcomeOfCheck, type TestOutcome } from './test-result';

/** Applies a temporary copy of a challenge whose images are on the node, tests it, and removes the copy. */
export async function testChallenge(
  cluster: DevCluster,
  challenge: ImportedChallenge,
  signal: AbortSignal,
): Promise<TestOutcome> {
  const { admin, target } = cluster;
  const copy = temporaryCopy(challenge, `test-${randomBytes(3).toString('hex')}`);
  const { name } = copy.template.metadata;
  const manifests = [...secretManifests(copy), copy.template as Manifest];
  try {
    for (const manifest of manifests) await target.apply(manifest);
    const applied = await target.waitForCheckedTemplate(name, signal);
    assertReady(applied, () => cluster.exceptionAdvice(challenge.exceptions));
    await waitForRevisionInGateway(admin, applied, signal);
    // A new template is checked without a request.
    return applied.spec.check
      ? outcomeOfCheck(await waitForCheck(admin, name, signal))
      : await probeChallenge(admin, name, signal);
  } finally {
    for (const manifest of manifests.toReversed()) await target.remove(manifest);
  }
}
