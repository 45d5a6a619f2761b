import type { AdminTemplateView } from '@kimo/contracts';
import { checkNow } from '../check/wait-for-check';
import type { GatewayClient } from '../gateway/gateway-client';
import { probeChallenge } from './probe-challenge';
import { outcomeOfCheck, type TestOutcome } from './test-result';

/** Tests a template that is already applied, on any KIMO. */
export async function testTemplate(
  admin: GatewayClient,
  { name, check, ready, message }: AdminTemplateView,
  signal: AbortSignal,
): Promise<TestOutcome> {
  if (check) return outcomeOfCheck(await checkNow(admin, name, signal));
  if (!ready) return { result: 'error', message: `The template is not ready: ${message}` };
  return probeChallenge(admin, name, signal);
}
