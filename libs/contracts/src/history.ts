import type { InstanceEvent } from './instance-event';

/** Consecutive events of one team, oldest first. */
export interface HistoryPage {
  readonly items: InstanceEvent[];
  /** Pass this as `before` to get the older events. Absent when there are none. */
  readonly next?: string;
}
