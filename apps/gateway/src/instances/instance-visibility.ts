import { isTemplateInScope, type Principal } from '@kimo/backend';
import type { ChallengeInstance, InstanceMode } from '@kimo/crd';
import { isAdmissionRefused, isMadeByKimo, isSameOwner, isSpare } from '@kimo/domain';

/** `mode` is undefined once the template is deleted. Only the player who started the instance may then see it. */
export function maySeeInstance(
  caller: Principal,
  instance: ChallengeInstance,
  mode: InstanceMode | undefined,
  isTemplateOpen: () => boolean,
): boolean {
  if (isSpare(instance) || isAdmissionRefused(instance)) return false;
  if (!isTemplateInScope(caller, instance.spec.templateRef)) return false;
  if (caller.admin) return true;
  const { team, player, preview } = instance.spec;
  if (preview) return false;
  if (team === undefined) return mode === 'shared' && isTemplateOpen();
  const isOwner = team === caller.team && isSameOwner(mode ?? 'perPlayer', player, caller.player);
  // Owners may watch their instance end after its round closes. An instance that was applied ahead of its round stays
  // hidden, whatever its status says so far, because it would reveal the closed template.
  const { templateRevision, reason } = instance.status ?? {};
  const mayBeAheadOfRound = reason === 'TemplateClosed' || (!isMadeByKimo(instance) && templateRevision === undefined);
  return isOwner && (!mayBeAheadOfRound || isTemplateOpen());
}
