import { Unavailable } from '@kimo/backend';
import type { BusClient } from '@kimo/bus';
import { GatewayClient } from './gateway-client.service';

const START = { template: 'web', team: 'red', queue: true };

/** A client at time 0, whose starts get no reply and whose look-ups find this instance. */
function clientThatFinds(instance: object | null): { client: GatewayClient; request: jest.Mock } {
  const request = jest.fn(async (subject: string) => {
    if (subject === 'kimo.gateway.start') throw new Unavailable('no reply');
    return instance;
  });
  return { client: new GatewayClient({ request } as unknown as BusClient, { now: () => 0 }), request };
}

it('waits for a start for longer than the gateway may admit it', async () => {
  const { client, request } = clientThatFinds(null);
  await expect(client.startInstance(START, 'id')).rejects.toThrow('no reply');
  const [, { admitBy }, { timeoutMs }] = request.mock.calls[0] as [string, { admitBy: number }, { timeoutMs: number }];
  expect(admitBy).toBeLessThan(timeoutMs);
});

it('reports a start that went through although its reply was lost', async () => {
  const instance = { name: 'web-1', phase: 'Creating' };
  expect(await clientThatFinds(instance).client.startInstance(START, 'id')).toEqual({ instance, created: true });
});

it('does not take an earlier failed instance for the new one', async () => {
  await expect(clientThatFinds({ phase: 'Failed' }).client.startInstance(START, 'id')).rejects.toThrow('no reply');
});
