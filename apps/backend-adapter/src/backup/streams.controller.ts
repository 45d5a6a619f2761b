import { Unavailable } from '@kimo/backend';
import { BusController, type BusRequest, OnBusRequest, StreamReader, StreamRestorer } from '@kimo/bus';
import { Refusal, type StreamList, type StreamPage } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import { ServiceConfig } from '@kimo/service';
import { RestoreState } from './restore-state.service';

/** Reads and writes JetStream for `kimo backup`, `kimo restore` and `kimo export`, which cannot reach NATS. */
@BusController()
export class StreamsController {
  constructor(
    private readonly reader: StreamReader,
    private readonly restorer: StreamRestorer,
    private readonly restoreState: RestoreState,
    private readonly config: ServiceConfig,
  ) {}

  @OnBusRequest('kimo.adapter.streams')
  async listStreams(): Promise<StreamList> {
    return { namespace: this.config.namespace, ...(await this.reader.list()) };
  }

  @OnBusRequest('kimo.adapter.read-stream')
  readStream({ stream, after }: BusRequest<'kimo.adapter.read-stream'>): Promise<StreamPage> {
    return this.reader.readPage(stream, after);
  }

  @OnBusRequest('kimo.adapter.clear-stream')
  clearStream({ stream, firstSequence }: BusRequest<'kimo.adapter.clear-stream'>): Promise<null> {
    return this.duringRestore(() => this.restorer.clear(stream, firstSequence));
  }

  @OnBusRequest('kimo.adapter.append-to-stream')
  appendToStream({ stream, items }: BusRequest<'kimo.adapter.append-to-stream'>): Promise<null> {
    return this.duringRestore(() => this.restorer.append(stream, items));
  }

  @OnBusRequest('kimo.adapter.skip-delivered')
  skipDelivered({ upTo }: BusRequest<'kimo.adapter.skip-delivered'>): Promise<null> {
    return this.duringRestore(() => this.restorer.skipDelivered(upTo));
  }

  /** Starting a restore takes rights in Kubernetes, so an admin's token alone can neither erase nor forge a record. */
  private async duringRestore(write: () => Promise<void>): Promise<null> {
    if (!(await this.restoreState.isRestoringStreams()))
      throw new Refusal('forbidden', 'No restore has been started in the cluster of this install.');
    await write().catch((error: unknown) => {
      throw error instanceof Refusal ? error : new Unavailable(`NATS did not take the backup: ${errorMessage(error)}.`);
    });
    return null;
  }
}
