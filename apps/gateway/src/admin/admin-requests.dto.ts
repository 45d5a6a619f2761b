import { MAX_LISTED } from '@kimo/bus';
import { MAX_ACTIVITY_MS } from '@kimo/contracts';
import { parseDuration } from '@kimo/primitives';
import { boolean, dnsLabel, Field, oneOf, ownerId, resourceName, time, type ValueType } from '@kimo/schema';

const MIN_ACTIVITY_MS = 60_000;

const activityWindow: ValueType = {
  schema: { type: 'string', example: '6h' },
  expected: `a duration from 1m to ${MAX_ACTIVITY_MS / 3_600_000}h`,
  accepts: (value) => {
    const ms = (typeof value === 'string' && parseDuration(value)) || 0;
    return ms >= MIN_ACTIVITY_MS && ms <= MAX_ACTIVITY_MS;
  },
};

const pageSize: ValueType = {
  schema: { type: 'integer', minimum: 1, maximum: MAX_LISTED },
  expected: `a whole number from 1 to ${MAX_LISTED}`,
  accepts: (value) => typeof value === 'string' && /^[1-9]\d*$/.test(value) && Number(value) <= MAX_LISTED,
};

const pageCursor: ValueType = {
  schema: { type: 'string' },
  expected: 'the `next` of an earlier page',
  accepts: (value) => typeof value === 'string' && /^[1-9]\d{0,14}$/.test(value),
};

export class HistoryQueryDto {
  @Field(ownerId, 'The team.', { required: true })
  team!: string;

  @Field(pageSize, `The most events on the page. Default: ${MAX_LISTED}.`)
  limit?: string;

  @Field(pageCursor, 'Only events that are older than the page which had this `next`.')
  before?: string;
}

export class LogsQueryDto {
  @Field(dnsLabel, 'Only this container.')
  container?: string;

  @Field(oneOf(['true', 'false']), 'The run that ended last, instead of the current one.')
  previous?: 'true' | 'false';

  @Field(time, 'Only lines from this time on, of the current run and the one before, each behind its timestamp.')
  since?: string;
}

export class ActivityQueryDto {
  @Field(activityWindow, 'How far back to look. Default: 1h.')
  window?: string;
}

export class ResetOutdatedDto {
  @Field(resourceName, 'Only instances of this template. Default: of all.')
  template?: string;
}

export class PauseDto {
  @Field(boolean, 'Whether the template refuses new starts.', { required: true })
  paused!: boolean;
}

export class RoundEndDto {
  @Field(time, 'When the round closes. A time in the past closes it at once.', { required: true })
  endAt!: string;
}
