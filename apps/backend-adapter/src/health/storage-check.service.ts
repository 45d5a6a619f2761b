import { Injectable } from '@nestjs/common';
import { CAPPED_STREAMS, JetStreamInspector, JetStreamProvisioner } from '@kimo/bus';
import type { HealthIssue, StorageUsage } from '@kimo/contracts';
import { Clock } from '@kimo/service';
import { findStorageIssues } from './storage-issues';

/** Measures JetStream's storage, and tries a write. */
@Injectable()
export class StorageCheck {
  constructor(
    private readonly inspector: JetStreamInspector,
    private readonly provisioner: JetStreamProvisioner,
    private readonly clock: Clock,
  ) {}

  async run(): Promise<{ usage: StorageUsage; issues: HealthIssue[] }> {
    const usage = await this.inspector.readStorageUsage();
    const facts = {
      usage,
      writeFailure: await this.inspector.probeWrite(),
      cappedStreams: CAPPED_STREAMS.map(({ name }) => name),
      cappedStreamErrors: this.provisioner.cappedStreamErrors,
    };
    return { usage, issues: findStorageIssues(facts, this.clock.now()) };
  }
}
