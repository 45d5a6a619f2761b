import { type InstanceEvent, instanceUidOf, isLastEvent } from '@kimo/backend';
import { type InstanceTimeline, updateTimeline } from './instance-timeline';

const FIELDS = 4;
const BLOCK_LENGTH = 1_024 * FIELDS;

/** The timelines of instances that are gone, as four numbers each. NaN stands for a time that is not set. */
interface Block {
  readonly times: Float64Array;
  length: number;
  latestEnd: number;
}

const timeOrUndefined = (time: number | undefined): number | undefined => (Number.isNaN(time) ? undefined : time);

/** The timeline of every instance in the event log. As objects, those of a long event would fill the heap. */
export class InstanceTimelines {
  /** The instances that may have more events, by UID. */
  private readonly open = new Map<string, InstanceTimeline>();
  private blocks: Block[] = [];

  add(event: InstanceEvent): void {
    const uid = instanceUidOf(event);
    const timeline = updateTimeline(this.open.get(uid), event);
    if (!isLastEvent(event)) return void this.open.set(uid, timeline);
    this.open.delete(uid);
    const { requestedAt, startedAt = NaN, endedAt = Date.parse(event.time), failedAt = NaN } = timeline;
    const block = this.blockWithRoom();
    block.times.set([requestedAt, startedAt, endedAt, failedAt], block.length);
    block.length += FIELDS;
    block.latestEnd = Math.max(block.latestEnd, endedAt);
  }

  forgetEndedBefore(time: number): void {
    this.blocks = this.blocks.filter(({ latestEnd }) => latestEnd >= time);
  }

  *[Symbol.iterator](): Generator<InstanceTimeline> {
    yield* this.open.values();
    for (const { times, length } of this.blocks)
      for (let at = 0; at < length; at += FIELDS)
        yield {
          requestedAt: times[at] ?? NaN,
          startedAt: timeOrUndefined(times[at + 1]),
          endedAt: times[at + 2],
          failedAt: timeOrUndefined(times[at + 3]),
        };
  }

  private blockWithRoom(): Block {
    const last = this.blocks.at(-1);
    if (last && last.length < BLOCK_LENGTH) return last;
    const block = { times: new Float64Array(BLOCK_LENGTH), length: 0, latestEnd: 0 };
    this.blocks.push(block);
    return block;
  }
}
