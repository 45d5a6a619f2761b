import { isUtf8 } from 'node:buffer';
import { headers, type JsMsg, type MsgHdrs } from 'nats';
import type { StreamMessage } from '@kimo/contracts';

// These headers were conditions of the first write, and NATS would check them again.
const WRITE_CONDITION = /^Nats-(Expected-|Msg-Id$)/;

export function toStreamMessage({ seq, subject, headers: stored, data }: JsMsg): StreamMessage {
  const kept = [...(stored ?? [])].filter(([name]) => !WRITE_CONDITION.test(name));
  const content = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return {
    sequence: seq,
    subject,
    ...(kept.length > 0 && { headers: Object.fromEntries(kept.map(([name, [value = '']]) => [name, value])) }),
    ...(isUtf8(content) ? { text: content.toString() } : { base64: content.toString('base64') }),
  };
}

export function contentOf({ text = '', base64 }: StreamMessage): Uint8Array {
  return base64 === undefined ? Buffer.from(text) : Buffer.from(base64, 'base64');
}

export function natsHeadersOf(message: StreamMessage): MsgHdrs {
  const result = headers();
  for (const [name, value] of Object.entries(message.headers ?? {})) result.set(name, value);
  return result;
}
