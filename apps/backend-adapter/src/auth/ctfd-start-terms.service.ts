import { Injectable } from '@nestjs/common';
import type { AuthRequest, Principal } from '@kimo/backend';
import { Clock } from '@kimo/service';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { CHALLENGE_ID_ANNOTATION } from '../backends/ctfd/ctfd-backend';
import { CtfdRules } from '../ctfd-rules/ctfd-rules.service';
import { type Binding, lifetimeOfNewInstance } from '../protocols/chall-manager/binding';
import { BindingStore } from '../protocols/chall-manager/binding-store.service';

type Template = NonNullable<AuthRequest['template']>;

/** A template's own annotation comes first. CTFd's ids are numbers, but other clients of the protocol may use words. */
function withChallengeId(template: Template, binding: Binding | undefined): Template {
  if (!binding || !/^\d+$/.test(binding.id)) return template;
  return { ...template, annotations: { [CHALLENGE_ID_ANNOTATION]: binding.id, ...template.annotations } };
}

/** Gives a start through KIMO's API the terms that it would have had through CTFd's Chall-Manager plugin. */
@Injectable()
export class CtfdStartTerms {
  constructor(
    private readonly bindings: BindingStore,
    private readonly rules: CtfdRules,
    private readonly config: BackendAdapterConfig,
    private readonly clock: Clock,
  ) {}

  async apply(template: Template, authenticate: (template: Template) => Promise<Principal>): Promise<Principal> {
    const { ctfdRules, challManagerSecret } = this.config;
    const binding = ctfdRules && challManagerSecret ? await this.bindings.findByTemplate(template.name) : undefined;
    const principal = await authenticate(withChallengeId(template, binding));
    if (!ctfdRules || principal.admin) return principal;
    const endsAt = this.rules.allowStart() ?? Infinity;
    const { ttl, notAfter } = binding ? lifetimeOfNewInstance(binding, this.clock.now()) : {};
    const limit = Math.min(endsAt, notAfter ? Date.parse(notAfter) : Infinity);
    return { ...principal, ttl, notAfter: Number.isFinite(limit) ? limit : undefined };
  }
}
