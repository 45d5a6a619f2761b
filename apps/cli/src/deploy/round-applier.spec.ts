import type { ChallengeSet } from '@kimo/crd';
import { HIDDEN_SET_NAME, templateAvailability } from '@kimo/domain';
import type { DeployTarget } from './deploy-target';
import type { Manifest } from './manifests';
import { RoundApplier } from './round-applier';
import { endedSetManifest } from './rounds';

function aSet(name: string, challenges: string[], startAt?: string): Manifest {
  return { apiVersion: 'v1', kind: 'ChallengeSet', metadata: { name }, spec: { challenges, schedule: { startAt } } };
}

/** A target that records, after every write, whether the template `web` is open. */
function aTarget(...initial: Manifest[]): { target: DeployTarget; states: string[] } {
  const sets = new Map(initial.map((set) => [set.metadata.name, set]));
  const states: string[] = [];
  const record = (): void =>
    void states.push(templateAvailability('web', [...sets.values()] as ChallengeSet[], false, Date.now()));
  const target: DeployTarget = {
    list: async () => [...sets.values()],
    async apply(set) {
      sets.set(set.metadata.name, set);
      record();
      return 'updated';
    },
    async remove(set) {
      sets.delete(set.metadata.name);
      record();
    },
  };
  return { target, states };
}

it('keeps a hidden challenge closed although an active round lists it', async () => {
  const { target, states } = aTarget();
  await (await RoundApplier.load(target, [aSet('now', ['web'])])).close(['web']);
  expect(states).toEqual(['closed', 'closed']);
});

it('keeps closed what an earlier run hid and this run did not see', async () => {
  const { target, states } = aTarget(endedSetManifest(HIDDEN_SET_NAME, new Set(['web', 'pwn'])));
  const rounds = await RoundApplier.load(target, [aSet('now', ['web'])]);
  await rounds.close([]);
  await rounds.release(['pwn']);
  expect(new Set(states)).toEqual(new Set(['closed']));
});

it('moves a challenge from hidden to a later round without opening it', async () => {
  const { target, states } = aTarget(endedSetManifest(HIDDEN_SET_NAME, new Set(['web'])));
  const rounds = await RoundApplier.load(target, [aSet('later', ['web'], '2999-01-01T00:00:00Z')]);
  await rounds.close([]);
  await rounds.release(['web']);
  expect(new Set(states)).toEqual(new Set(['closed']));
  expect(await target.list('ChallengeSet')).toMatchObject([
    { spec: { challenges: ['web'] }, metadata: { name: 'later' } },
  ]);
});

it('refuses a hidden challenge that a set from elsewhere lists', async () => {
  const rounds = await RoundApplier.load(aTarget(aSet('by-hand', ['web'])).target, []);
  expect(() => rounds.assertNotInOtherRound('web')).toThrow('the ChallengeSet by-hand lists it');
});
