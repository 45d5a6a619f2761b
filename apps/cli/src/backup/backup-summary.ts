import type { KubeObject } from '@kimo/crd';
import { isLiveInstance } from '@kimo/domain';
import { SETS } from '@kimo/kube';
import { formatCount } from '../command-line/output';
import { isInstance, isTemplate } from './backup-kinds';

export interface BackupSummary {
  readonly takenAt: string;
  readonly templates: number;
  readonly sets: number;
  /** The live instances. */
  readonly instances: number;
  readonly events: number;
}

export function summarize(takenAt: string, objects: readonly KubeObject[], events: number): BackupSummary {
  return {
    takenAt,
    templates: objects.filter(isTemplate).length,
    sets: objects.filter(({ kind }) => kind === SETS.kind).length,
    instances: objects.filter(isInstance).filter(isLiveInstance).length,
    events,
  };
}

export function formatSummary({ templates, sets, instances, events }: BackupSummary): string {
  const resources = [formatCount(templates, 'template'), formatCount(sets, 'set'), formatCount(instances, 'instance')];
  return `${resources.join(', ')} and ${formatCount(events, 'event')}`;
}
