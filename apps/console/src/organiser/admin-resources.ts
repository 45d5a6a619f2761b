import type { AdminTemplateView, SharedFlag, TeamView, UndeliveredEvent } from '@kimo/contracts';
import type { ItemList } from '../api/gateway-client';
import { type Resource, useResource } from '../api/use-resource';

export const REFRESH_MS = 5_000;
// Undelivered events, shared flags and teams are refreshed less often, because each request returns all of them.
const SLOW_REFRESH_MS = 15_000;

export const templatePath = (template: string): string => `/admin/templates/${encodeURIComponent(template)}`;
export const checkPath = (template: string): string => `${templatePath(template)}/check`;

export const useAdminTemplates = (): Resource<ItemList<AdminTemplateView>> =>
  useResource('/admin/templates', REFRESH_MS);
export const useUndeliveredEvents = (): Resource<ItemList<UndeliveredEvent>> =>
  useResource('/admin/undelivered', SLOW_REFRESH_MS);
export const useSharedFlags = (): Resource<ItemList<SharedFlag>> => useResource('/admin/shared-flags', SLOW_REFRESH_MS);
export const useTeams = (): Resource<ItemList<TeamView>> => useResource('/admin/teams', SLOW_REFRESH_MS);
