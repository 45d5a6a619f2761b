import type { BusClient } from '@kimo/bus';
import type { GatewayConfig } from '../gateway.config';
import { Authenticator } from './authenticator.service';

it.each([
  ['reuses', 3_600_000, 1],
  ['does not reuse', 0, 2],
])('%s a sign-in whose token is valid for another %d ms', async (_, validForMs, calls) => {
  const request = jest.fn(async () => ({ player: 'ann', team: 'red', admin: false, validUntil: 1_000 + validForMs }));
  const authenticator = new Authenticator(
    { authCacheTtlMs: 3_600_000 } as GatewayConfig,
    { request } as unknown as BusClient,
    { now: () => 1_000 },
  );
  await authenticator.authenticate({ credential: 'Bearer ann' });
  await authenticator.authenticate({ credential: 'Bearer ann' });
  expect(request).toHaveBeenCalledTimes(calls);
});
