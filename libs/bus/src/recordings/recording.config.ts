import { ConfigSection, type EnvReader, exposureSetting } from '@kimo/service';

const MIB = 1024 * 1024;

/** How much of JetStream's storage the router's connections and captures may take. The oldest are removed first. */
export class RecordingConfig extends ConfigSection {
  readonly enabled: boolean;
  readonly connectionStorageBytes: number;
  readonly captureStorageBytes: number;

  constructor(env: EnvReader) {
    super();
    this.enabled = (exposureSetting(env) as string) === 'router';
    this.connectionStorageBytes = (env.integer('KIMO_CONNECTION_STORAGE_MIB', 1, 1_000_000) ?? 256) * MIB;
    this.captureStorageBytes = (env.integer('KIMO_CAPTURE_STORAGE_MIB', 1, 1_000_000) ?? 1_024) * MIB;
  }
}
