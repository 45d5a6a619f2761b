/** `consumed` bytes belong to the router. The rest go to the challenge. */
export interface Parsed<T> {
  readonly value: T;
  readonly consumed: number;
}

export type ParseResult<T> = Parsed<T> | 'incomplete' | 'malformed' | 'too_large';

/**
 * Reads the start of a connection. It is called with all the bytes so far, until it gives anything but `incomplete`.
 * It has seen the first `seen` bytes before, and need not search them again.
 */
export type Parser<T> = (bytes: Buffer, seen: number) => ParseResult<T>;
