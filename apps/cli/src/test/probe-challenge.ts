import { randomUUID } from 'node:crypto';
import type { InstanceView } from '@kimo/contracts';
import { hasStarted } from '@kimo/domain';
import { type GatewayClient, isRefusal, isStarting } from '../gateway/gateway-client';
import { formatInstanceState } from '../instances/format-instances';
import { readLogs } from '../instances/read-logs';
import { probeEndpoint } from '../rehearse/probe-endpoint';
import type { TestOutcome } from './test-result';

const WAIT_MS = 5_000;

async function whyUnreachable(instance: InstanceView): Promise<string | undefined> {
  if (instance.phase !== 'Running' && instance.phase !== 'Expiring')
    return `Its instance is ${formatInstanceState(instance)}. ${instance.message ?? ''}`.trim();
  const problem = (await Promise.all(instance.endpoints.map(probeEndpoint))).find(Boolean);
  return problem && `Its instance started, but could not be connected to: ${problem}`;
}

async function readChallengeLog(admin: GatewayClient, { name, phase }: InstanceView): Promise<string> {
  // The failure's message matters more than a log that cannot be read.
  const logs = await readLogs(admin, name, { previous: !hasStarted(phase) }).catch(() => []);
  return logs.map(({ container, text }) => (logs.length > 1 ? `${container}:\n${text}` : text)).join('\n');
}

/** What can be tested without a solver: a preview of the template starts, and its ports answer. */
export async function probeChallenge(
  admin: GatewayClient,
  template: string,
  signal: AbortSignal,
): Promise<TestOutcome> {
  const owner = `test-${randomUUID().slice(0, 8)}`;
  let instance = await admin.startInstance({ template, team: owner, player: owner, preview: true });
  try {
    while (isStarting(instance)) instance = await admin.getInstance(instance.name, { waitMs: WAIT_MS, signal });
    const problem = await whyUnreachable(instance);
    if (problem) return { result: 'failed', message: problem, challengeLog: await readChallengeLog(admin, instance) };
    const isProbed = instance.endpoints.some(({ protocol }) => protocol !== 'udp');
    const seen = isProbed ? 'It started, and could be connected to.' : 'It started, and has no TCP port to connect to.';
    return { result: 'notChecked', message: `It has no solver. ${seen}` };
  } finally {
    // Only an instance that was made for this test is stopped, and never one that players share.
    if (instance.team === owner)
      await admin.stopInstance(instance.name).catch((error: unknown) => {
        if (!isRefusal(error, 'not_found')) throw error;
      });
  }
}
