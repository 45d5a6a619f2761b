import { isLiveInstance, isSpare } from '@kimo/domain';
import { INSTANCES } from '@kimo/kube';
import { formatCount } from '../command-line/output';
import { NOT_CANARIES } from './canaries';
import { type CheckResult, checkResult } from './check-result';
import type { Install } from './install';

/** Counts the instances behind the router, if there are any. A sleeping one has no pods, which could look like a fault. */
export async function checkRoutedInstances({ client, namespace }: Install): Promise<CheckResult | undefined> {
  const instances = await client.api(INSTANCES, namespace).list(NOT_CANARIES);
  const routed = instances.filter((each) => each.status?.routing && isLiveInstance(each) && !isSpare(each));
  if (routed.length === 0) return undefined;
  const asleep = routed.filter(({ status }) => status?.asleep).length;
  return checkResult('router', 'pass', `${formatCount(routed.length, 'instance')} behind it, ${asleep} asleep`);
}
