import { Controller, Get, Headers, type OnModuleDestroy, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Gauge } from 'prom-client';
import { Unavailable } from '@kimo/backend';
import { EventLog } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { eventIdOf, type IdOffset, sequenceAtId } from '@kimo/domain';
import { EventStream, formatServerSentEvent } from '@kimo/http';
import { Logger } from '@kimo/service';
import { AdminTokenGuard } from '../auth/admin-token.guard';
import { EventIdsService } from './event-ids.service';

const readers = new Gauge({ name: 'kimo_event_log_readers', help: "Open connections to the adapter's event stream." });

/** Serves the event log as server-sent events. Each event has a higher id than any that was sent before. */
@Controller('api/v1/events')
@UseGuards(AdminTokenGuard)
export class EventStreamController implements OnModuleDestroy {
  private readonly streams = new Set<EventStream>();
  private stopping = false;

  constructor(
    private readonly eventLog: EventLog,
    private readonly eventIds: EventIdsService,
    private readonly logger: Logger,
  ) {}

  @Get()
  async streamEvents(
    @Headers('last-event-id') lastEventId: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    if (lastEventId && !/^\d{1,15}$/.test(lastEventId))
      throw new Refusal('invalid_request', 'Last-Event-ID must be an id from this stream, or 0 for all that is kept.');
    const offsets = await this.eventIds.currentOffsets();
    const after = await this.resolveStartPosition(lastEventId, offsets);
    if (this.stopping) throw new Unavailable('This replica is stopping. Connect again.');
    // A new reader is sent the current position, so that it misses nothing if it is cut off before its first event.
    const stream = new EventStream(reply, lastEventId ? '' : `id: ${eventIdOf(offsets, after + 1) - 1}\n\n`);
    readers.set(this.streams.add(stream).size);
    try {
      for await (const { position, event } of this.eventLog.follow(after, stream.closed)) {
        if (stream.closed.aborted) break;
        stream.write(formatServerSentEvent({ id: eventIdOf(offsets, position), data: event }));
        this.eventIds.recordSent(offsets, { position, event });
        await stream.drained();
      }
    } catch (error) {
      this.logger.warnThrottled('cannot follow the event log', error, { requestId: reply.request.id });
    } finally {
      this.streams.delete(stream);
      readers.set(this.streams.size);
      stream.close();
    }
  }

  onModuleDestroy(): void {
    this.stopping = true;
    for (const stream of this.streams) stream.close();
  }

  private async resolveStartPosition(lastEventId: string | undefined, offsets: readonly IdOffset[]): Promise<number> {
    const end = await this.eventLog.lastPosition();
    if (!lastEventId) {
      const newest = await this.eventLog.at(end);
      if (newest) this.eventIds.recordSent(offsets, newest);
      return end;
    }
    const position = sequenceAtId(offsets, Number(lastEventId));
    // An id past the end comes from a log that was lost along with Kubernetes, so the whole log is new to the reader.
    return position > end ? 0 : position;
  }
}
