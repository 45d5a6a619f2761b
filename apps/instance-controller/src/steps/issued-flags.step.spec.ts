import type { IssuedFlag } from '@kimo/crd';
import { flagDigest, instanceSecretName } from '@kimo/domain';
import { SECRETS } from '@kimo/kube';
import { anInstance, aTemplateSpec } from '@kimo/testing';
import { IssuedFlagsStep } from './issued-flags.step';
import { aContextWithRevision, createStepsFixture } from './testing/steps-fixture';

const SPEC = aTemplateSpec({ flagSecretRef: { name: 'source' }, container: { flag: { env: 'FLAG' } } });
const issued = (digest: string): IssuedFlag => ({ digest, issuedAt: '2029-01-01T00:00:00Z', uniqueTo: 'team' });

async function runStep(issuedFlags: IssuedFlag[] | undefined, ownDigest?: string): Promise<IssuedFlag[] | undefined> {
  const { run, cacheOf } = await createStepsFixture();
  const instance = anInstance({ status: { issuedFlags } });
  await cacheOf(SECRETS).create({ metadata: { name: instanceSecretName(instance) }, data: { flag: btoa('ctf{old}') } });
  return (await run(IssuedFlagsStep, { ...aContextWithRevision(instance, SPEC), flagDigest: ownDigest })).issuedFlags;
}

it('reads the static flag of a Secret that an earlier release made, until the status lists it', async () => {
  const listed = await runStep(undefined);
  expect(listed).toEqual([{ digest: flagDigest('ctf{old}'), issuedAt: expect.any(String) }]);
  expect(await runStep(listed)).toBeUndefined();
});

it('changes nothing while the flag is the same, and moves a flag that comes back to the end', async () => {
  expect(await runStep([issued('a'), issued('b')], 'b')).toBeUndefined();
  expect(await runStep([issued('a'), issued('b')], 'a')).toEqual([issued('b'), issued('a')]);
});

it('keeps the newest 100 flags', async () => {
  const earlier = Array.from({ length: 100 }, (_, at) => issued(String(at)));
  expect(await runStep(earlier, 'new')).toEqual([...earlier.slice(1), expect.objectContaining({ digest: 'new' })]);
});
