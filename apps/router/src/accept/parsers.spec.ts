import { PassThrough } from 'node:stream';
import type { Socket } from 'node:net';
import fc from 'fast-check';
import { LIMITS } from '../limits';
import { Client } from './client';
import { parseHttpHost } from './http-host';
import type { ParseResult, Parser } from './parser';
import { parseProxyHeader } from './proxy-header';
import { parseTicketLine } from './ticket-line';

const RUNS = { seed: 15, numRuns: 500 };
const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');
const V2 = '\r\n\r\n\0\r\nQUIT\n';

/** Feeds the chunks to a Client, and gives the parser's result with all the bytes that would go to the challenge. */
function readInChunks<T>(parse: Parser<T>, bytes: Buffer, cuts: number[]): [ParseResult<T>, Buffer] {
  const socket = new PassThrough();
  const client = new Client(socket as unknown as Socket, 'http', { address: '127.0.0.1', port: 1 });
  let result: ParseResult<T> = 'incomplete';
  client.read(parse, (decided) => (result = decided));
  let at = 0;
  for (const end of [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]) {
    if (result !== 'incomplete' || end === at) continue;
    socket.emit('data', Buffer.from(bytes.subarray(at, end)));
    at = end;
  }
  return [result, Buffer.concat([client.takeReceived(), bytes.subarray(at)])];
}

const token = fc.constantFrom(
  ...['GET / HTTP/1.1', 'Host:', 'hOsT :', ' ', 'a.example', ':80', '\r\n', '\r\n\r\n', '\n', '\r', '\0'],
  ...['PROXY ', 'PROXY UNKNOWN', 'PROXY TCP4 192.0.2.1 192.0.2.2 1 2', V2, `${V2}\x21\x11\0\x0c`, `${V2}\x20\0\0\0`],
);
const anyInput = fc
  .array(fc.oneof({ weight: 4, arbitrary: token.map(bytesOf) }, fc.uint8Array({ maxLength: 40 })), { minLength: 1 })
  .map((parts) => Buffer.concat(parts));

describe.each<[string, Parser<unknown>, number]>([
  ['parseHttpHost', parseHttpHost, LIMITS.maxHeadBytes],
  ['parseTicketLine', parseTicketLine, LIMITS.maxTicketLineBytes],
  ['parseProxyHeader', parseProxyHeader, LIMITS.maxProxyHeaderBytes],
])('%s', (_, parse, limit) => {
  it('decides the same however the input is cut, and leaves every other byte as it was', () => {
    fc.assert(
      fc.property(anyInput, fc.array(fc.nat(), { maxLength: 60, size: 'max' }), (bytes, cuts) => {
        const whole = parse(bytes, 0);
        const rest = bytes.subarray(typeof whole === 'string' ? 0 : whole.consumed);
        expect(readInChunks(parse, bytes, cuts)).toEqual([whole, rest]);
      }),
      RUNS,
    );
  });

  it('has decided by its limit, whatever the input', () => {
    fc.assert(
      fc.property(anyInput, fc.nat(255), (start, filler) => {
        expect(parse(Buffer.concat([start, Buffer.alloc(limit, filler)]).subarray(0, limit), 0)).not.toBe('incomplete');
      }),
      RUNS,
    );
  });
});

it.each([
  ['GET / HTTP/1.1\r\nHost: a.example:8080\r\n\r\n', 'a.example'],
  ['\r\n\r\nGET / HTTP/1.1\nhOST:\ta.example \n\n', 'a.example'],
  ['GET http://b.example/ HTTP/1.1\r\nX-Host: b.example\r\nHost: a.example\r\nHost: b.example\r\n\r\n', 'a.example'],
  ['\xff odd request\r\nHost : a.example\r\n\r\nHost: b.example\r\n\r\n', 'a.example'],
])('finds the host of %j', (head, value) => {
  expect(parseHttpHost(bytesOf(head), 0)).toEqual({ value, consumed: 0 });
});

it.each(['POST / HTTP/1.0\r\n\r\nHost: a.example\r\n\r\n', 'GET / HTTP/1.1\r\nHost:\r\nA: b\r\n\r\n'])(
  'finds no host in %j',
  (head) => expect(parseHttpHost(bytesOf(head), 0)).toBe('malformed'),
);

it('takes a head of exactly the limit, and none longer', () => {
  const headOf = (length: number): Buffer => bytesOf(`${'GET /\nHost: a\nX: '.padEnd(length - 2, 'x')}\n\n`);
  expect(parseHttpHost(headOf(LIMITS.maxHeadBytes), 0)).toEqual({ value: 'a', consumed: 0 });
  expect(parseHttpHost(headOf(LIMITS.maxHeadBytes + 1), 0)).toBe('too_large');
});

it('reads a ticket as a terminal or a paste gives it', () => {
  expect(parseTicketLine(Buffer.from('\ufeff abc \r\nnext'))).toEqual({ value: 'abc', consumed: 10 });
});

it('reads the client of any PROXY header, of either version', () => {
  const port = fc.nat(65_535);
  fc.assert(
    fc.property(fc.ipV4(), port, fc.uint8Array(), (address, port, extensions) => {
      const v1 = bytesOf(`PROXY TCP4 ${address} 192.0.2.2 ${port} 80\r\n`);
      const body = [...address.split('.').map(Number), 192, 0, 2, 2, port >> 8, port & 255, 0, 80, ...extensions];
      const v2 = Buffer.concat([bytesOf(`${V2}\x21\x11\0`), Buffer.from([body.length, ...body])]);
      for (const header of [v1, v2])
        expect(parseProxyHeader(header)).toEqual({ value: { address, port }, consumed: header.length });
    }),
    RUNS,
  );
});

it.each<[string, ParseResult<unknown>]>([
  ['PROXY TCP6 2001:db8::1 ::1 7 80\r\n', { value: { address: '2001:db8::1', port: 7 }, consumed: 33 }],
  [
    `${V2}\x21\x21\0\x24\x20\x01\x0d\xb8${'\0'.repeat(11)}\x01${'\0'.repeat(16)}\0\x07\0\x50`,
    { value: { address: '2001:db8::1', port: 7 }, consumed: 52 },
  ],
  ['PROXY UNKNOWN\r\n', { value: undefined, consumed: 15 }],
  [`${V2}\x20\0\0\0`, { value: undefined, consumed: 16 }],
  ['PROPFIND /', { value: undefined, consumed: 0 }],
  ['PROXY TCP4 ::1 ::1 7 80\r\n', 'malformed'],
  ['PROXY TCP4 192.0.2.1 192.0.2.2 65536 80\r\n', 'malformed'],
  [`${V2}\x21\x11\0\x04abcd`, 'malformed'],
  [`${V2}\x31\x11\0\0`, 'malformed'],
])('reads the PROXY header %j', (header, result) => expect(parseProxyHeader(bytesOf(header))).toEqual(result));
