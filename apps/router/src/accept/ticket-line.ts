import { LIMITS } from '../limits';
import type { ParseResult } from './parser';

/** The first line, without the spaces or the carriage return that a terminal or a paste adds. */
export function parseTicketLine(bytes: Buffer): ParseResult<string> {
  const end = bytes.subarray(0, LIMITS.maxTicketLineBytes).indexOf('\n');
  if (end < 0) return bytes.length >= LIMITS.maxTicketLineBytes ? 'too_large' : 'incomplete';
  return { value: bytes.toString('utf8', 0, end).trim(), consumed: end + 1 };
}
