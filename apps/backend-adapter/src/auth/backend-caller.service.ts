import { Inject, Injectable } from '@nestjs/common';
import { type AuthRequest, type Backend, type Principal, Unavailable } from '@kimo/backend';
import { Refusal } from '@kimo/contracts';
import { Logger } from '@kimo/service';
import { BACKEND } from '../backends/backends.module';
import { withDeadline } from '../with-deadline';
import { toValidPrincipal } from './valid-principal';

// With the wait in a queue, this is below the time that the gateway waits, so the player is told what was slow.
const DEADLINE_MS = 5_000;

/**
 * Gives every backend the same deadline and the same check of its ids. An unexpected error from a backend is reported
 * as an outage, never as a bad credential.
 */
@Injectable()
export class BackendCaller {
  constructor(
    @Inject(BACKEND) private readonly backend: Backend,
    private readonly logger: Logger,
  ) {}

  async authenticate(request: AuthRequest): Promise<Principal> {
    const timeoutError = (): Error =>
      new Unavailable('The scoring platform did not answer in time. Try again in a moment.');
    try {
      return toValidPrincipal(
        await withDeadline(DEADLINE_MS, timeoutError, (signal) => this.backend.authenticate(request, signal)),
      );
    } catch (error) {
      if (error instanceof Refusal && !(error instanceof Unavailable)) throw error;
      this.logger.warnThrottled(`the ${this.backend.name} backend cannot authenticate`, error);
      throw error instanceof Unavailable
        ? error
        : new Unavailable('The scoring platform gave no usable answer. Try again in a moment.');
    }
  }
}
