import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { type AuthRequest, authTemplateOf, Unauthenticated } from '@kimo/backend';
import { Refusal } from '@kimo/contracts';
import { InformerFactory } from '@kimo/service';
import { TemplatesService } from '../templates/templates.service';
import { accessLevelOf } from './access-level';
import { requestOf } from './authenticated-request';
import { Authenticator } from './authenticator.service';

/** Identifies the caller of every route that is not public, and records the caller on the request. */
@Injectable()
export class AuthenticationGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly templates: TemplatesService,
    private readonly informers: InformerFactory,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const level = accessLevelOf(context);
    if (level === 'public') return true;
    const request = requestOf(context);
    const credential = request.headers.authorization;
    if (!credential) throw new Unauthenticated('Send your token in the Authorization header.');
    if (!this.informers.hasSynced) throw new Refusal('cluster_unavailable', 'KIMO is starting. Try again in a moment.');
    const template = level === 'playerForTemplate' ? this.templateToAuthorize(request.body) : undefined;
    request.caller = await this.authenticator.authenticate({ credential, template }, request);
    request.isTemplateAuthorized = template !== undefined;
    return true;
  }

  /** Guards run before the validation pipe, so the body may be anything. */
  private templateToAuthorize(body: unknown): AuthRequest['template'] {
    const name = (body as { template?: unknown } | null | undefined)?.template;
    const template = typeof name === 'string' ? this.templates.find(name) : undefined;
    // The platform is not asked about a closed template, because a refusal would reveal that the template exists.
    return template && this.templates.isOpen(template.metadata.name) ? authTemplateOf(template) : undefined;
  }
}
