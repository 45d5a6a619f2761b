import type { Principal } from '@kimo/backend';
import type { HealthIssueCode, HealthView, UndeliveredEvent } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import { formatCount } from '../command-line/output';
import { createGatewayClient, type GatewayOptions } from '../gateway/gateway-options';
import { type CheckResult, checkResult, resultFromProblems } from './check-result';

function passOrFail(
  name: string,
  isHealthy: boolean | undefined,
  passMessage: string,
  failMessage: string,
): CheckResult {
  return isHealthy ? checkResult(name, 'pass', passMessage) : checkResult(name, 'fail', failMessage);
}

/** NATS and the backend adapter are not public, so their state is read from the gateway's health route. */
export async function checkGatewayHealth({ url }: GatewayOptions): Promise<CheckResult[]> {
  const skipped = ['nats', 'backend'].map((name) => checkResult(name, 'skip', 'only the gateway can tell'));
  if (!url)
    return [
      checkResult('gateway', 'warn', 'set KIMO_URL or --url to check the gateway, NATS and the backend'),
      ...skipped,
    ];
  const gateway = createGatewayClient(url);
  try {
    const { status, body } = await gateway.send('GET', '/health');
    const { checks, issues = [] } = (body ?? {}) as Partial<HealthView>;
    const since = (...codes: HealthIssueCode[]): string => {
      const issue = issues.find(({ code }) => codes.includes(code));
      return issue ? `, since ${issue.since}` : '';
    };
    if (!checks)
      return [
        checkResult('gateway', 'fail', `${gateway.url} answered ${status}, and not as KIMO's gateway does`),
        ...skipped,
      ];
    return [
      passOrFail(
        'gateway',
        checks.cluster,
        `it answers at ${gateway.url}`,
        `it answers, but cannot reach Kubernetes${since('cluster_unreachable')}`,
      ),
      passOrFail(
        'nats',
        checks.bus,
        'the gateway is connected',
        `the gateway is not connected to NATS${since('bus_disconnected')}`,
      ),
      passOrFail(
        'backend',
        checks.backend,
        'it checks tokens',
        `the backend adapter or the scoring platform does not answer${since('adapter_unreachable', 'sign_in_failing')}`,
      ),
    ];
  } catch (error) {
    return [checkResult('gateway', 'fail', errorMessage(error)), ...skipped];
  }
}

export async function checkSignIn({ url, token }: GatewayOptions): Promise<CheckResult> {
  if (!token) return checkResult('sign-in', 'skip', "set KIMO_TOKEN to a player's token to try the scoring platform");
  const { player, team } = await createGatewayClient(url, token).request<Principal>('GET', '/me');
  return checkResult('sign-in', 'pass', `the backend knows the token as ${player} of ${team}`);
}

export async function checkUndeliveredEvents({ url, adminToken }: GatewayOptions): Promise<CheckResult> {
  if (!adminToken)
    return checkResult('events', 'skip', 'set KIMO_ADMIN_TOKEN to look for events that the platform refused');
  const { items } = await createGatewayClient(url, adminToken).request<{ items: UndeliveredEvent[] }>(
    'GET',
    '/admin/undelivered',
  );
  const problems =
    items.length > 0
      ? [`the platform refused ${formatCount(items.length, 'event')}: see /api/v1/admin/undelivered`]
      : [];
  return resultFromProblems('events', 'warn', problems, 'none has been set aside as undeliverable');
}
