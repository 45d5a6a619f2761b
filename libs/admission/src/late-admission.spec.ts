import { type ChallengeInstance, isRefused } from '@kimo/api';
import { KubeError } from '@kimo/kube';
import { Env, type Watches } from '@kimo/service';
import { anInstance } from '@kimo/testing';
import type { Instances } from './instances';
import { Ledgers } from './ledgers';

/** A slow gateway and a controller, which have both read the same instance. */
function race(): { ledgers: Ledgers; read: ChallengeInstance; stored: () => ChallengeInstance } {
  const read = anInstance();
  let stored = read;
  const all = {
    fetch: async () => stored,
    async patch({ metadata: { resourceVersion } }: ChallengeInstance, { metadata }: Partial<ChallengeInstance>) {
      if (resourceVersion !== stored.metadata.resourceVersion) throw new KubeError(409, 'Conflict', 'changed');
      return (stored = anInstance({ metadata: { ...metadata, resourceVersion: `${Number(resourceVersion) + 1}` } }));
    },
  };
  const watches = { watch: () => undefined } as unknown as Watches;
  return { ledgers: new Ledgers(new Env({}), watches, { all } as unknown as Instances), read, stored: () => stored };
}

it('cannot be refused once it is confirmed', async () => {
  const { ledgers, read, stored } = race();

  expect(await ledgers.confirm(read)).toBe(true);

  await expect(ledgers.refuse(read, 'overQuota')).rejects.toMatchObject({ status: 409 });
  expect(isRefused(stored())).toBe(false);
});

it('is not confirmed when a refusal lands between its read and its write', async () => {
  const { ledgers, read } = race();

  const [confirmed] = await Promise.all([ledgers.confirm(read), ledgers.refuse(read, 'overQuota')]);

  expect(confirmed).toBe(false);
});
