import { Injectable } from '@nestjs/common';
import { Webhook as Signer } from 'standardwebhooks';
import { Declined, type InstanceEvent, Unavailable } from '@kimo/backend';
import { parseRetryAfter } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { WebhookConfig } from './webhook.config';

// These statuses mean that the receiver is misconfigured or busy, and not that it refuses the event.
const RETRYABLE_CLIENT_ERRORS = [401, 403, 404, 408, 429];

/** Posts events as CloudEvents, signed as Standard Webhooks specifies. Without KIMO_WEBHOOK_URL, nothing is sent. */
@Injectable()
export class WebhookService {
  private readonly target?: { url: URL; signer: Signer };

  constructor(
    { target }: WebhookConfig,
    private readonly clock: Clock,
  ) {
    this.target = target && { url: target.url, signer: new Signer(target.signingKey, { format: 'raw' }) };
  }

  async send(event: InstanceEvent, signal: AbortSignal): Promise<void> {
    if (!this.target) return;
    const body = JSON.stringify(event);
    const now = new Date(this.clock.now());
    const headers = {
      'content-type': 'application/cloudevents+json; charset=utf-8',
      'webhook-id': event.id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
      'webhook-signature': this.target.signer.sign(event.id, now, body),
    };
    const response = await fetch(this.target.url, { method: 'POST', headers, body, redirect: 'manual', signal }).catch(
      (error: unknown) => {
        throw new Unavailable('the webhook cannot be reached').because(error);
      },
    );
    // Only the status matters. The body is not read, because it may be endless or hold what must not be logged.
    await response.body?.cancel().catch(() => undefined);
    if (response.ok) return;
    const { status } = response;
    const message = `the webhook answered ${status}`;
    if (status >= 400 && status < 500 && !RETRYABLE_CLIENT_ERRORS.includes(status)) throw new Declined(message);
    throw new Unavailable(message, parseRetryAfter(response.headers.get('retry-after'), this.clock.now()));
  }
}
