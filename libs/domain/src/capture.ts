import { quantityValue } from './resource-limits';
import { type RevisionSpec, SPEC_DEFAULTS } from './revision-spec';

/** A router replica can hold a capture of this size in memory while it waits for NATS. */
export const MAX_CAPTURE_BYTES = 32 * 1024 * 1024;

/** How many bytes of an instance's traffic are kept, or undefined if its template asks for no capture. */
export function captureBytesOf({ capture }: Pick<RevisionSpec, 'capture'>): number | undefined {
  return capture && Math.floor(quantityValue(capture.maxBytes ?? SPEC_DEFAULTS.captureMaxBytes));
}
