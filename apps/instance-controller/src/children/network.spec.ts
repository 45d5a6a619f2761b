import { setImmediate as nextTurn } from 'node:timers/promises';
import { blueprintOf } from '@kimo/api';
import { Env } from '@kimo/service';
import { anInstance, aTemplateSpec } from '@kimo/testing';
import { InstanceSettings } from '../instance-settings';
import type { Children } from './children';
import { Network, SERVICES_AT_ONCE } from './network';
import type { PublicHost } from './public-host';

it('keeps a rush of starts from queueing at the API server for NodePorts, also when some fail', async () => {
  const calls = { made: 0, open: 0, most: 0 };
  const empty = { find: () => [], get: () => undefined, create: async (draft: object) => draft };
  const create = async (draft: object): Promise<object> => {
    calls.most = Math.max(calls.most, ++calls.open);
    await nextTurn();
    calls.open--;
    if (++calls.made % 10 === 0) throw new Error('no answer in time');
    return draft;
  };
  const children = { services: { ...empty, create }, fences: empty, routes: new Map() } as unknown as Children;
  const host = { for: () => 'ctf.example' } as unknown as PublicHost;
  const network = new Network(children, new InstanceSettings(new Env({})), host);

  const blueprint = blueprintOf(aTemplateSpec());
  const results = await Promise.allSettled(
    Array.from({ length: 30 }, (_, at) =>
      network.provide({ instance: anInstance({ metadata: { name: `web-${at}` } }), revision: 'web-1', blueprint }),
    ),
  );

  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(27);
  expect(calls.most).toBe(SERVICES_AT_ONCE);
});
