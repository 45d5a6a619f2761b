import type { Socket } from 'node:net';
import type { SocketAddress } from '../connection-observer';
import type { ListenerName } from '../router.config';
import type { ParseResult, Parser } from './parser';

const NO_BYTES = Buffer.alloc(0);

/** A client's socket, with the bytes that were read from it and have not yet gone to a pod. */
export class Client {
  received: Buffer = NO_BYTES;
  /** The memory behind `received`, once more than one chunk has come. It doubles, so that dripping costs little. */
  private storage = NO_BYTES;

  constructor(
    /** Replaced by the TLS socket on the HTTPS port. */
    public socket: Socket,
    readonly listener: ListenerName,
    public address: SocketAddress,
  ) {}

  /** Reads until the parser has decided. The socket is then paused, and `received` has what was not consumed. */
  read<T>(parse: Parser<T>, done: (result: Exclude<ParseResult<T>, 'incomplete'>) => void): void {
    const { socket } = this;
    const parseFrom = (seen: number): boolean => {
      const result = parse(this.received, seen);
      if (result === 'incomplete') return false;
      socket.pause().off('data', onData).off('end', onEnd);
      if (typeof result === 'object' && result.consumed > 0) this.keep(this.received.subarray(result.consumed));
      done(result);
      return true;
    };
    const onData = (chunk: Buffer): void => void parseFrom(this.append(chunk));
    const onEnd = (): void => void socket.destroy();
    if (this.received.length === 0 || !parseFrom(0)) socket.on('data', onData).on('end', onEnd).resume();
  }

  takeReceived(): Buffer {
    const { received } = this;
    this.keep(NO_BYTES);
    return received;
  }

  private keep(bytes: Buffer): void {
    this.received = bytes;
    this.storage = NO_BYTES;
  }

  /** Returns how many bytes there were before. */
  private append(chunk: Buffer): number {
    const before = this.received.length;
    const length = before + chunk.length;
    if (before === 0) {
      this.received = chunk;
      return 0;
    }
    if (length > this.storage.length) {
      this.storage = Buffer.allocUnsafeSlow(Math.max(length, 2 * before));
      this.received.copy(this.storage);
    }
    chunk.copy(this.storage, before);
    this.received = this.storage.subarray(0, length);
    return before;
  }
}
