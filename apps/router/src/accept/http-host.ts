import { LIMITS } from '../limits';
import type { ParseResult } from './parser';

// An HTTP parser would refuse the odd requests that challenges depend on, so these find only what the router needs.
// The head ends at the first empty line that follows a line with text.
const END_OF_HEAD = /[^\r\n]\r?\n\r?\n/;
const LONGEST_END_OF_HEAD = 5;
const HOST_HEADER = /\nhost[ \t]*:[ \t]*([^\s:]*)/i;

/** The host name in the first Host header of the first request. No byte is consumed. */
export function parseHttpHost(bytes: Buffer, seen: number): ParseResult<string> {
  const from = Math.max(0, seen - LONGEST_END_OF_HEAD);
  const unseen = bytes.toString('latin1', from, LIMITS.maxHeadBytes);
  const end = unseen.search(END_OF_HEAD);
  if (end < 0) return bytes.length >= LIMITS.maxHeadBytes ? 'too_large' : 'incomplete';
  const head = from === 0 ? unseen.slice(0, end + 1) : bytes.toString('latin1', 0, from + end + 1);
  const host = HOST_HEADER.exec(head)?.[1];
  return host ? { value: host, consumed: 0 } : 'malformed';
}
