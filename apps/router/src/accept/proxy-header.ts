// The PROXY protocol: https://www.haproxy.org/download/3.0/doc/proxy-protocol.txt
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { SocketAddress } from '../connection-observer';
import { LIMITS } from '../limits';
import type { ParseResult } from './parser';

type Result = ParseResult<SocketAddress | undefined>;

const V1_SIGNATURE = Buffer.from('PROXY ');
const V1_MAX_BYTES = 107;
const V1_LINE = /^PROXY TCP([46]) ([\da-fA-F.:]+) ([\da-fA-F.:]+) (\d{1,5}) (\d{1,5})$/;

const V2_SIGNATURE = Buffer.from('\r\n\r\n\0\r\nQUIT\n');
const V2_FIXED_BYTES = 16;
const V2_LOCAL = 0x20;
const V2_PROXY = 0x21;
/** The length of an address, for TCP over IPv4 and over IPv6. */
const V2_ADDRESS_BYTES: Readonly<Record<number, number>> = { 0x11: 4, 0x21: 16 };

function parseVersion1(bytes: Buffer): Result {
  const end = bytes.subarray(0, V1_MAX_BYTES).indexOf('\r\n');
  if (end < 0) return bytes.length >= V1_MAX_BYTES ? 'malformed' : 'incomplete';
  const line = bytes.toString('latin1', 0, end);
  if (line.startsWith('PROXY UNKNOWN')) return { value: undefined, consumed: end + 2 };
  const [, family, address = '', destination = '', port] = V1_LINE.exec(line) ?? [];
  const isValid = isIP(address) === Number(family) && isIP(destination) !== 0 && Number(port) <= 65_535;
  return isValid ? { value: { address, port: Number(port) }, consumed: end + 2 } : 'malformed';
}

function parseVersion2(bytes: Buffer): Result {
  if (bytes.length < V2_FIXED_BYTES) return 'incomplete';
  const command = bytes.readUInt8(12);
  const consumed = V2_FIXED_BYTES + bytes.readUInt16BE(14);
  if ((command !== V2_LOCAL && command !== V2_PROXY) || consumed > LIMITS.maxProxyHeaderBytes) return 'malformed';
  if (bytes.length < consumed) return 'incomplete';
  const addressBytes = V2_ADDRESS_BYTES[bytes.readUInt8(13)];
  if (command === V2_LOCAL || !addressBytes) return { value: undefined, consumed };
  // The source's and the destination's address, then their ports.
  const portsAt = V2_FIXED_BYTES + 2 * addressBytes;
  if (consumed < portsAt + 4) return 'malformed';
  const address = ipaddr.fromByteArray([...bytes.subarray(V2_FIXED_BYTES, V2_FIXED_BYTES + addressBytes)]).toString();
  return { value: { address, port: bytes.readUInt16BE(portsAt) }, consumed };
}

/** The client that a header of version 1 or 2 names. Undefined if there is no header, or if it names no client. */
export function parseProxyHeader(bytes: Buffer): Result {
  for (const [signature, parse] of [
    [V1_SIGNATURE, parseVersion1],
    [V2_SIGNATURE, parseVersion2],
  ] as const) {
    const length = Math.min(signature.length, bytes.length);
    if (signature.compare(bytes, 0, length, 0, length) === 0)
      return length < signature.length ? 'incomplete' : parse(bytes);
  }
  return { value: undefined, consumed: 0 };
}
