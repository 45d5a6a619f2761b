import { randomInt } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { pcapngPacketBlock } from '@kimo/domain';
import type { SocketAddress } from '../connection-observer';

export type Sender = 'client' | 'instance';

/** A pcapng block, and how many bytes of the connection's traffic are in it. */
export interface Packet {
  readonly block: Buffer;
  readonly trafficBytes: number;
}

const FLAGS = { fin: 0x01, syn: 0x02, push: 0x08, ack: 0x10 } as const;
const TCP = 6;
const TTL = 64;
const TCP_HEADER_BYTES = 20;
// The length field of an IP packet has 16 bits.
const MAX_SEGMENT_BYTES = 32 * 1024;
// Addresses for documentation (RFC 5737, RFC 3849) stand for the instance, whose pod's address changes at each reset.
const INSTANCE_ADDRESSES = { ipv4: ipaddr.parse('192.0.2.1'), ipv6: ipaddr.parse('2001:db8::1') };
const NO_PAYLOAD = Buffer.alloc(0);

function ipHeader(source: readonly number[], destination: readonly number[], payloadLength: number): Buffer {
  const isIpv4 = source.length === 4;
  const header = Buffer.alloc(isIpv4 ? 20 : 40);
  header.writeUInt8(isIpv4 ? 0x45 : 0x60, 0);
  header.writeUInt16BE(isIpv4 ? header.length + payloadLength : payloadLength, isIpv4 ? 2 : 4);
  if (isIpv4) header.set([TTL, TCP], 8);
  else header.set([TCP, TTL], 6);
  header.set([...source, ...destination], isIpv4 ? 12 : 8);
  return header;
}

/**
 * Describes one connection as TCP packets. The router sees bytes and not packets, so the headers are made up, with no
 * checksums. The sequence numbers are exact, so Wireshark follows the stream and marks any bytes that were dropped.
 */
export class TcpStreamEncoder {
  private readonly ends: Readonly<Record<Sender, { address: number[]; port: number; sequence: number }>>;

  constructor(client: SocketAddress, containerPort: number) {
    const address = ipaddr.process(client.address);
    // A random start tells this connection from an earlier one with the same client port.
    const newEnd = (ip: typeof address, port: number): (typeof this.ends)[Sender] => ({
      address: ip.toByteArray(),
      port,
      sequence: randomInt(2 ** 32),
    });
    this.ends = {
      client: newEnd(address, client.port),
      instance: newEnd(INSTANCE_ADDRESSES[address.kind()], containerPort),
    };
  }

  open(now: number): Packet[] {
    return [
      this.packet(now, 'client', FLAGS.syn),
      this.packet(now, 'instance', FLAGS.syn | FLAGS.ack),
      this.packet(now, 'client', FLAGS.ack),
    ];
  }

  data(now: number, sender: Sender, bytes: Buffer): Packet[] {
    const packets: Packet[] = [];
    for (let at = 0; at < bytes.length; at += MAX_SEGMENT_BYTES)
      packets.push(this.packet(now, sender, FLAGS.push | FLAGS.ack, bytes.subarray(at, at + MAX_SEGMENT_BYTES)));
    return packets;
  }

  /** Counts bytes that are not captured. */
  skip(sender: Sender, byteCount: number): void {
    this.ends[sender].sequence += byteCount;
  }

  close(now: number): Packet[] {
    return [this.packet(now, 'client', FLAGS.fin | FLAGS.ack), this.packet(now, 'instance', FLAGS.fin | FLAGS.ack)];
  }

  private packet(now: number, sender: Sender, flags: number, payload: Buffer = NO_PAYLOAD): Packet {
    const from = this.ends[sender];
    const to = this.ends[sender === 'client' ? 'instance' : 'client'];
    const tcp = Buffer.alloc(TCP_HEADER_BYTES);
    tcp.writeUInt16BE(from.port, 0);
    tcp.writeUInt16BE(to.port, 2);
    tcp.writeUInt32BE(from.sequence % 2 ** 32, 4);
    tcp.writeUInt32BE(flags & FLAGS.ack ? to.sequence % 2 ** 32 : 0, 8);
    tcp.set([(TCP_HEADER_BYTES / 4) << 4, flags], 12);
    tcp.writeUInt16BE(0xffff, 14); // The window.
    from.sequence += flags & (FLAGS.syn | FLAGS.fin) ? 1 : payload.length;
    const headers = Buffer.concat([ipHeader(from.address, to.address, tcp.length + payload.length), tcp]);
    return { block: pcapngPacketBlock(now, headers, payload), trafficBytes: payload.length };
  }
}
