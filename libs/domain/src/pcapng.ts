// Writes pcapng (draft-ietf-opsawg-pcapng) with one interface of raw IP packets. Blocks are little-endian.

const BLOCK_TYPES = { sectionHeader: 0x0a0d0d0a, interfaceDescription: 1, enhancedPacket: 6 } as const;
const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
const LINKTYPE_RAW = 101;

function block(type: number, bodyLength: number, writeBody: (body: Buffer) => void): Buffer {
  const length = 12 + Math.ceil(bodyLength / 4) * 4;
  const bytes = Buffer.alloc(length);
  bytes.writeUInt32LE(type, 0);
  bytes.writeUInt32LE(length, 4);
  writeBody(bytes.subarray(8));
  bytes.writeUInt32LE(length, length - 4);
  return bytes;
}

/** The start of a file. Packet blocks follow it. */
export function pcapngHeader(): Buffer {
  const section = block(BLOCK_TYPES.sectionHeader, 16, (body) => {
    body.writeUInt32LE(BYTE_ORDER_MAGIC, 0);
    body.writeUInt16LE(1, 4); // Version 1.0.
    body.writeBigInt64LE(-1n, 8); // The section's length is not given.
  });
  return Buffer.concat([
    section,
    block(BLOCK_TYPES.interfaceDescription, 8, (body) => body.writeUInt16LE(LINKTYPE_RAW)),
  ]);
}

/** A block that holds one IP packet. `time` is in epoch milliseconds. */
export function pcapngPacketBlock(time: number, headers: Uint8Array, payload: Uint8Array): Buffer {
  const length = headers.length + payload.length;
  const microseconds = time * 1_000;
  return block(BLOCK_TYPES.enhancedPacket, 20 + length, (body) => {
    body.writeUInt32LE(Math.floor(microseconds / 2 ** 32), 4);
    body.writeUInt32LE(microseconds % 2 ** 32, 8);
    body.writeUInt32LE(length, 12);
    body.writeUInt32LE(length, 16);
    body.set(headers, 20);
    body.set(payload, 20 + headers.length);
  });
}
