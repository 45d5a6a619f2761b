import { setTimeout as delay } from 'node:timers/promises';
import type { AdminTemplateView, CheckDetailsView, CheckRequestView, LastCheckView } from '@kimo/contracts';
import { CliError } from '../command-line/cli-error';
import { type GatewayClient, isRefusal } from '../gateway/gateway-client';

export interface FinishedCheck extends LastCheckView, Pick<CheckDetailsView, 'output' | 'challengeLog'> {}

const POLL_MS = 500;
/** A check waits only for other checks. If none runs for this long, then nothing is there to run them. */
const IDLE_TIMEOUT_MS = 120_000;

function checkPath(template: string): string {
  return `/admin/templates/${encodeURIComponent(template)}/check`;
}

async function isAnyCheckRunning(admin: GatewayClient, signal: AbortSignal): Promise<boolean> {
  const { items } = await admin.request<{ items: AdminTemplateView[] }>('GET', '/admin/templates', { signal });
  return items.some(({ check }) => check?.running);
}

/** Waits for a result of the template's present revision and solver that `isAwaited` accepts. */
export async function waitForCheck(
  admin: GatewayClient,
  template: string,
  signal: AbortSignal,
  isAwaited: (last: LastCheckView) => boolean = () => true,
): Promise<FinishedCheck> {
  let lastActivity = Date.now();
  for (;;) {
    const check = await admin
      .request<CheckDetailsView>('GET', checkPath(template), { signal })
      .catch((error: unknown) => {
        // The gateway's cache may not have a new template yet.
        if (isRefusal(error, 'not_found') && Date.now() - lastActivity < IDLE_TIMEOUT_MS) return undefined;
        throw error;
      });
    if (check?.last && !check.last.outdated && isAwaited(check.last))
      return { ...check.last, output: check.output, challengeLog: check.challengeLog };
    if (check?.problem) throw new CliError('failed', `It cannot be checked: ${check.problem}`);
    if (check && (check.running || (await isAnyCheckRunning(admin, signal)))) lastActivity = Date.now();
    else if (check && Date.now() - lastActivity > IDLE_TIMEOUT_MS)
      throw new CliError('unavailable', `No check of ${template} has started. Make sure that check-controller runs.`);
    await delay(POLL_MS, undefined, { signal });
  }
}

/** Asks for a new check, and waits for its result. */
export async function checkNow(admin: GatewayClient, template: string, signal: AbortSignal): Promise<FinishedCheck> {
  const { requestCount } = await admin.request<CheckRequestView>('POST', checkPath(template), { signal });
  return waitForCheck(admin, template, signal, (last) => last.requestCount >= requestCount);
}
