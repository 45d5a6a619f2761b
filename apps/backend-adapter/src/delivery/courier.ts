import { Inject, Injectable } from '@nestjs/common';
import type { Backend, InstanceEvent } from '@kimo/backend';
import { BACKEND } from '../backends/backends';
import { withDeadline } from '../deadline';
import { Webhook } from './webhook';

/** One attempt to hand an event to the platform: to the backend, then to the webhook. */
@Injectable()
export class Courier {
  constructor(
    @Inject(BACKEND) private readonly backend: Backend,
    private readonly webhook: Webhook,
  ) {}

  carry(event: InstanceEvent, deadlineMs: number): Promise<void> {
    const late = (): Error => new Error(`no answer within ${deadlineMs / 1_000} s`);
    return withDeadline(deadlineMs, late, async (signal) => {
      await this.backend.notify(event, signal);
      await this.webhook.send(event, signal);
    });
  }
}
