import {
  type ChallengeInstance,
  type ChallengeSet,
  type ChallengeTemplate,
  FENCE_KIND,
  INSTANCE_KIND,
  type NetworkFence,
  type Revision,
  SET_KIND,
  TEMPLATE_KIND,
} from '@kimo/api';
import type { Resource } from './resources';

export const TEMPLATES: Resource<ChallengeTemplate> = TEMPLATE_KIND;
export const INSTANCES: Resource<ChallengeInstance> = INSTANCE_KIND;
export const SETS: Resource<ChallengeSet> = SET_KIND;
export const FENCES: Resource<NetworkFence> = FENCE_KIND;
export const REVISIONS: Resource<Revision> = {
  apiVersion: 'apps/v1',
  kind: 'ControllerRevision',
  plural: 'controllerrevisions',
};
