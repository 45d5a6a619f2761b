import type { CheckStatus } from '@kimo/crd';
import { decideReadiness, type ReadinessInputs } from './readiness';

const FAILED: CheckStatus = { result: 'Failed', revision: 'new', finishedAt: '', message: 'No flag.' };
const gate = (passedRevision: string | undefined, check?: CheckStatus): Partial<ReadinessInputs> => ({
  gate: { passedRevision, check },
});
const problem = (reason: string): Partial<ReadinessInputs> => ({
  problems: [{ reason, path: ['container'], message: 'is wrong' }],
  newestRevision: undefined,
});

it.each<[string, Partial<ReadinessInputs>, boolean, string, string]>([
  ['no gate', {}, true, 'Valid', 'new'],
  ['no gate and a missing ConfigMap', problem('ConfigMapMissing'), false, 'ConfigMapMissing', 'current'],
  ['a gate that nothing has passed', gate(undefined, FAILED), false, 'CheckNotPassed', 'current'],
  ['a revision that is not checked yet', gate('good'), true, 'HeldBack', 'good'],
  ['a revision that failed', gate('good', FAILED), true, 'HeldBack', 'good'],
  ['a revision that passed and failed later', gate('new', FAILED), true, 'Valid', 'new'],
  ['a gate and a missing ConfigMap', { ...gate('good'), ...problem('ConfigMapMissing') }, true, 'HeldBack', 'good'],
  [
    'a gate and a missing flag',
    { ...gate('good'), ...problem('FlagSecretMissing') },
    false,
    'FlagSecretMissing',
    'good',
  ],
])('decides for %s', (_, inputs, ready, reason, revision) => {
  const defaults = { problems: [], newestRevision: 'new', currentRevision: 'current', gate: undefined };
  expect(decideReadiness({ ...defaults, ...inputs })).toMatchObject({ ready, reason, revision });
});
