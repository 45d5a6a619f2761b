import type { Pod } from '@kimo/kube';

export type PodSpec = NonNullable<Pod['spec']>;
export type PodContainer = PodSpec['containers'][number];
