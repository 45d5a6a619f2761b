import { Injectable } from '@nestjs/common';
import type { StreamState } from 'nats';
import type { StorageUsage } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import { BusConnection } from './bus-connection';
import { JetStreamConfig } from './bus.config';
import { BUCKETS, CONSUMER, isJetStreamError, JETSTREAM_ERRORS, STREAM } from './wire';

export interface DeliveryProgress {
  /** The number of events in the log that were neither accepted nor set aside. */
  readonly waiting: number;
  /** Every event up to this position was accepted or set aside. */
  readonly doneUpTo: number;
}

export interface WriteFailure {
  readonly isFull: boolean;
  readonly error: string;
  readonly lastSuccessAt?: number;
}

const PROBE_KEY = 'write-probe';
// The probe is larger than an event, so that a limit which refuses events refuses the probe too.
const PROBE = JSON.stringify(' '.repeat(4_096));

/** Reads the state of JetStream itself. Only the adapter has the permissions for this. */
@Injectable()
export class JetStreamInspector {
  constructor(
    private readonly bus: BusConnection,
    private readonly config: JetStreamConfig,
  ) {}

  /** NATS tells a client its account's limit but not the server's, which is why KIMO_NATS_STORAGE exists. */
  async readStorageUsage(): Promise<StorageUsage> {
    const manager = await this.bus.manager();
    const { limits } = await manager.getAccountInfo();
    const streams = [];
    for await (const { config, state } of manager.streams.list())
      streams.push({ name: config.name, bytes: state.bytes, maxBytes: config.max_bytes > 0 ? config.max_bytes : null });
    // An account's limit counts every replica of a message.
    const accountBytes = limits.max_storage > 0 ? Math.floor(limits.max_storage / this.config.replicas) : Infinity;
    return {
      usedBytes: streams.reduce((sum, { bytes }) => sum + bytes, 0),
      capacityBytes: Math.min(this.config.storageBytes, accountBytes),
      streams,
    };
  }

  async readDeliveryProgress(): Promise<DeliveryProgress> {
    const info = await (await this.bus.manager()).consumers.info(STREAM, CONSUMER);
    return { waiting: info.num_pending + info.num_ack_pending, doneUpTo: info.ack_floor.stream_seq };
  }

  /** A value that changes whenever the content of the bucket does. */
  async readBucketVersion(bucket: keyof typeof BUCKETS): Promise<string> {
    const { last_seq, messages } = await this.readBucketState(bucket);
    return `${last_seq}/${messages}`;
  }

  /** Writes one message, because a full JetStream answers every read as usual. Returns undefined if the write worked. */
  async probeWrite(): Promise<WriteFailure | undefined> {
    try {
      await this.bus.jetstream.publish(`$KV.${BUCKETS.health}.${PROBE_KEY}`, PROBE);
      return undefined;
    } catch (error) {
      const state = await this.readBucketState('health').catch(() => undefined);
      return {
        isFull: isJetStreamError(error, JETSTREAM_ERRORS.full) || /no space left/.test(errorMessage(error)),
        error: errorMessage(error),
        lastSuccessAt: state?.messages ? Date.parse(state.last_ts) : undefined,
      };
    }
  }

  private async readBucketState(bucket: keyof typeof BUCKETS): Promise<StreamState> {
    return (await (await this.bus.manager()).streams.info(`KV_${BUCKETS[bucket]}`)).state;
  }
}
