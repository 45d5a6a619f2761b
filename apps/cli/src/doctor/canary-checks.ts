import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Endpoint } from '@kimo/crd';
import type { Pod } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { showProgress } from '../command-line/output';
import { openEndpoint } from '../endpoints/open-endpoint';
import { poll } from '../poll';
import type { Canaries } from './canaries';
import {
  type CanaryImages,
  COMPANION_NAME,
  controlPodSpec,
  egressTemplateSpec,
  proberTemplateSpec,
  targetTemplateSpec,
} from './canary-specs';
import { type CheckResult, checkResult } from './check-result';
import { areLogsConclusive, type CanaryLogs, checkCanaryLogs } from './canary-logs';

const CONNECT_TIMEOUT_MS = 15_000;
const FENCE_TIMEOUT_MS = 30_000;

async function fetchFrontPage(endpoint: Endpoint): Promise<{ status?: number; body: string }> {
  const socket = await openEndpoint(endpoint, AbortSignal.timeout(3_000));
  const headers = { host: new URL(endpoint.url).host };
  const [response] = (await once(get({ createConnection: () => socket, headers }), 'response')) as [IncomingMessage];
  return { status: response.statusCode, body: await text(response).finally(() => socket.destroy()) };
}

/** The canary speaks HTTP on both ports, and answers with a random text that tells it from any other server. */
async function checkEndpoint(endpoint: Endpoint, expectedBody: string, signal: AbortSignal): Promise<CheckResult> {
  const { name, ticket } = endpoint;
  const address = ticket ? `${endpoint.url} with its ticket` : endpoint.url;
  const attempt = async (): Promise<string | undefined> => {
    try {
      const { status, body } = await fetchFrontPage(endpoint);
      return body.trim() === expectedBody ? undefined : `something else answers, with status ${status}`;
    } catch (error) {
      return errorMessage((error as Error).cause ?? error);
    }
  };
  const problem = await poll(attempt, (found) => found === undefined, CONNECT_TIMEOUT_MS, signal);
  if (problem === undefined)
    return checkResult(`players-${name}`, 'pass', `this machine reaches the canary at ${address}`);
  const advice = 'Its pod is ready, so check the firewall, and KIMO_PUBLIC_HOST or the DNS of KIMO_DOMAIN.';
  return checkResult(
    `players-${name}`,
    'fail',
    `this machine cannot reach the canary at ${address}: ${problem}\n${advice}`,
  );
}

/** Starts the pods that try the fence, one after another, and gives them by their roles. */
async function startProbingPods(
  canaries: Canaries,
  images: CanaryImages,
  targetPod: Pod,
): Promise<Record<keyof CanaryLogs, Pod>> {
  const [api, kubeletPort] = await Promise.all([canaries.apiAddress(), canaries.kubeletPort(targetPod)]);
  const outside = { otherPod: targetPod.status?.podIP ?? '', api, kubeletPort };
  const prober = await canaries.start('prober', proberTemplateSpec(images, outside));
  const [fenced, companion] = await Promise.all([
    canaries.findRunningPod(prober, 'main'),
    canaries.findRunningPod(prober, COMPANION_NAME),
  ]);
  const unfenced = await canaries.startControlPod(controlPodSpec(fenced, outside, companion.status?.podIP ?? ''));
  // This canary starts last, so that a plugin which fails on its policy spoils no other check.
  const egress = await canaries.start('egress', egressTemplateSpec(images.probe, outside));
  return { fenced, unfenced, egress: await canaries.findRunningPod(egress, 'main') };
}

/** Starts three instances and an unfenced pod, which connect to nothing but each other and their own cluster. */
export async function* canaryChecks(canaries: Canaries, images: CanaryImages): AsyncIterable<CheckResult> {
  const { signal } = canaries;
  const expectedBody = randomBytes(8).toString('hex');
  const target = await canaries.start('target', targetTemplateSpec(images.server, expectedBody));
  const endpoints = target.status?.endpoints ?? [];
  if (endpoints.length === 0) throw new Error(`${target.metadata.name} runs, but has no public address`);
  yield checkResult('canary', 'pass', `an instance of ${images.server} starts`);
  showProgress('Connecting as a player');
  yield* await Promise.all(endpoints.map((endpoint) => checkEndpoint(endpoint, expectedBody, signal)));

  await canaries.openToEveryPod(target);
  const pods = await startProbingPods(canaries, images, await canaries.findRunningPod(target, 'main'));
  showProgress('Trying the fence');
  const readLogs = async (): Promise<CanaryLogs> => ({
    fenced: await canaries.readLog(pods.fenced),
    egress: await canaries.readLog(pods.egress),
    unfenced: await canaries.readLog(pods.unfenced),
  });
  const logs = await poll(readLogs, areLogsConclusive, FENCE_TIMEOUT_MS, signal);
  yield* checkCanaryLogs(logs, await canaries.isAllowEgressUsed());
}
