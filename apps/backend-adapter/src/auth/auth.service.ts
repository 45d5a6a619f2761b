import { Inject, Injectable } from '@nestjs/common';
import { type Backend, OPERATOR, type Principal } from '@kimo/backend';
import type { BusRequest } from '@kimo/bus';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { BACKEND } from '../backends/backends.module';
import { BackendCaller } from './backend-caller.service';
import { hasBearerToken } from './credentials';
import { CtfdStartTerms } from './ctfd-start-terms.service';
import { PlatformAuthenticator } from './platform-authenticator.service';

/** Authenticates a credential as the admin token, or else with the backend. */
@Injectable()
export class AuthService {
  constructor(
    @Inject(BACKEND) private readonly backend: Backend,
    private readonly backendCaller: BackendCaller,
    private readonly platformAuthenticator: PlatformAuthenticator,
    private readonly ctfdStartTerms: CtfdStartTerms,
    private readonly config: BackendAdapterConfig,
  ) {}

  async authenticate(request: BusRequest<'kimo.adapter.authenticate'>): Promise<Principal> {
    if (hasBearerToken(request.credential, this.config.adminToken)) return OPERATOR;
    if (!request.template) return this.askBackend(request);
    return this.ctfdStartTerms.apply(request.template, (template) => this.askBackend({ ...request, template }));
  }

  private askBackend({
    credential,
    template,
    clientAddress,
  }: BusRequest<'kimo.adapter.authenticate'>): Promise<Principal> {
    if (this.backend.verifiesLocally) return this.backendCaller.authenticate({ credential, template });
    // Without the template, a start is like any other request, and so it too can outlast an outage.
    const isRestricted = template && (this.backend.restrictsTemplate?.(template) ?? true);
    return this.platformAuthenticator.authenticate({ credential, ...(isRestricted && { template }) }, clientAddress);
  }
}
