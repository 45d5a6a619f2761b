import { connect, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';

/** One end of a connection, which collects what it receives as Latin-1 text: one character for each byte. */
export class RawConnection {
  received = '';
  /** Resolves, with all that was received, once the peer has ended its side or the socket has closed. */
  readonly ended: Promise<string>;
  readonly closed: Promise<void>;

  constructor(readonly socket: Socket) {
    socket.on('data', (chunk: Buffer) => (this.received += chunk.toString('latin1'))).on('error', () => undefined);
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    this.ended = new Promise((resolve) => {
      for (const event of ['end', 'close']) socket.once(event, () => resolve(this.received));
    });
  }

  static open(port: number, localAddress?: string): RawConnection {
    return new RawConnection(connect({ host: '127.0.0.1', port, localAddress, allowHalfOpen: true, noDelay: true }));
  }

  static openTls(port: number, options: ConnectionOptions): RawConnection {
    const halfOpen = { allowHalfOpen: true };
    return new RawConnection(connectTls({ host: '127.0.0.1', port, ...halfOpen, ...options }));
  }

  write(text: string): this {
    this.socket.write(text, 'latin1');
    return this;
  }

  /** Sends the text, ends this side, and gives the whole reply. */
  finish(text = ''): Promise<string> {
    this.socket.end(text, 'latin1');
    return this.ended;
  }

  /** Resolves once this text has been received. Rejects if the peer ends its side before. */
  waitFor(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (!this.received.includes(text)) return;
        this.socket.off('data', check);
        resolve();
      };
      this.socket.on('data', check);
      check();
      void this.ended.then((all) =>
        reject(new Error(`The peer sent ${JSON.stringify(all.slice(0, 200))}, and ended.`)),
      );
    });
  }
}
