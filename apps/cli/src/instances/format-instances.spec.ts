import type { InstanceView } from '@kimo/contracts';
import { formatInstanceState } from './format-instances';

it.each<[Partial<InstanceView>, string]>([
  [{ phase: 'Running' }, 'Running'],
  [{ phase: 'Running', reason: 'Evicted', outdated: true }, 'Running (Evicted, outdated)'],
  [{ phase: 'Running', asleep: true }, 'Running (asleep)'],
  [{ phase: 'Pending', reason: 'ResourceQuota', queuePosition: 2 }, 'Pending (number 2 in the queue)'],
])('shows %j as %s', (view, text) => expect(formatInstanceState(view as InstanceView)).toBe(text));
