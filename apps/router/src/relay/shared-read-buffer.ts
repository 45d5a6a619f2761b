import { writeSync } from 'node:fs';
import { type ConnectOpts, Socket, type SocketConstructorOpts } from 'node:net';
import { TLSSocket } from 'node:tls';

// Node.js otherwise allocates 64 KiB for each read, and collecting those costs more than copying a download.
const buffer = Buffer.allocUnsafeSlow(128 * 1024);

/** A socket whose chunks all lie in one buffer, so a chunk is valid only during its 'data' event. */
export function createSocketWithSharedBuffer(options: SocketConstructorOpts): Socket {
  const callback = (length: number): boolean => {
    socket.emit('data', buffer.subarray(0, length));
    return true;
  };
  const withBuffer: SocketConstructorOpts & ConnectOpts = { ...options, onread: { buffer, callback } };
  const socket = new Socket(withBuffer);
  return socket;
}

/** Returns how many bytes the kernel took without waiting. */
function writeWithoutQueueing(to: Socket, chunk: Buffer): number {
  const { fd = -1 } = (to as { _handle?: { fd?: number } })._handle ?? {};
  if (fd < 0 || to instanceof TLSSocket || to.writableLength > 0) return 0;
  try {
    return writeSync(fd, chunk);
  } catch {
    // The socket's own write meets the same full buffer or error, and handles it.
    return 0;
  }
}

/** As `to.write`, but the socket never keeps a part of the shared buffer, which the next read overwrites. */
export function writeChunk(to: Socket, chunk: Buffer): boolean {
  if (chunk.buffer !== buffer.buffer) return to.write(chunk);
  const written = writeWithoutQueueing(to, chunk);
  return written === chunk.length || to.write(Buffer.from(chunk.subarray(written)));
}
