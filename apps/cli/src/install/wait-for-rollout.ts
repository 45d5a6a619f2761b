import { DEPLOYMENTS, type KubeClient, PODS } from '@kimo/kube';
import { formatDuration } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import { showProgress } from '../command-line/output';
import { poll } from '../poll';
import { STATEFUL_SETS, SYSTEM_NAMESPACE } from './cluster-facts';
import { describeWaitingPod } from './waiting-pod';

const PART_OF_KIMO = { labelSelector: 'app.kubernetes.io/part-of=kimo' };

async function listUnfinishedWorkloads(client: KubeClient): Promise<string[]> {
  const [deployments, statefulSets] = await Promise.all([
    client.api(DEPLOYMENTS, SYSTEM_NAMESPACE).list(PART_OF_KIMO),
    client.api(STATEFUL_SETS, SYSTEM_NAMESPACE).list(PART_OF_KIMO),
  ]);
  const names = [...statefulSets, ...deployments].flatMap(({ metadata, spec, status }) => {
    const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, observedGeneration } = status ?? {};
    const isDone = [replicas, updatedReplicas, readyReplicas].every((count) => count === spec?.replicas);
    return isDone && observedGeneration === metadata.generation ? [] : metadata.name;
  });
  if (names.length > 0) showProgress(`Waiting for ${names.join(', ')}`);
  return names;
}

/** Waits until every replica runs the applied version and is ready. */
export async function waitForRollout(client: KubeClient, timeoutMs: number, signal: AbortSignal): Promise<void> {
  const unfinished = await poll(
    () => listUnfinishedWorkloads(client),
    (names) => names.length === 0,
    timeoutMs,
    signal,
  );
  if (unfinished.length === 0) return;
  const causes = (await client.api(PODS, SYSTEM_NAMESPACE).list(PART_OF_KIMO)).flatMap((pod) => {
    const cause = !pod.status?.containerStatuses?.[0]?.ready && describeWaitingPod(pod);
    return cause ? `${pod.metadata.name}: ${cause}` : [];
  });
  const summary = `not ready after ${formatDuration(timeoutMs)}: ${unfinished.join(', ')}`;
  throw new CliError('failed', [summary, ...causes, 'Mend the cause, and run kimo install again.'].join('\n'));
}
