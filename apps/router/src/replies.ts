import { ROUTER_TICKET_UNAVAILABLE, ROUTER_TICKET_UNKNOWN } from '@kimo/domain';
import type { DropReason } from './metrics';
import type { ListenerName } from './router.config';

function httpReply(status: string, body: string): string {
  const headers = ['Content-Type: text/plain', `Content-Length: ${body.length}`, 'Cache-Control: no-store'];
  return [`HTTP/1.1 ${status}`, ...headers, 'Connection: close', '', body].join('\r\n');
}

type Replies = Readonly<Partial<Record<DropReason, string>>>;

const HTTP_REPLIES: Replies = {
  unknown_name: httpReply('404 Not Found', '404 page not found\n'),
  malformed: httpReply('400 Bad Request', 'The first request of a connection needs a Host header.\n'),
  too_large: httpReply('431 Request Header Fields Too Large', "The request's head is too large.\n"),
  too_many_connections: httpReply('503 Service Unavailable', 'The instance has too many connections.\n'),
  start_timeout: httpReply('504 Gateway Timeout', 'The instance is not answering.\n'),
};

const TICKET_REPLIES: Replies = {
  unknown_name: ROUTER_TICKET_UNKNOWN,
  too_large: ROUTER_TICKET_UNKNOWN,
  too_many_connections: ROUTER_TICKET_UNAVAILABLE,
  start_timeout: ROUTER_TICKET_UNAVAILABLE,
};

/** The router's own last words. They depend on nothing but the port and the reason, and so reveal no instance. */
export function replyFor(listener: ListenerName, reason: DropReason): string {
  return (listener === 'tcp' ? TICKET_REPLIES : HTTP_REPLIES)[reason] ?? '';
}
