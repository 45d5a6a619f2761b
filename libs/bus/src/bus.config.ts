import { quantityValue } from '@kimo/domain';
import { ConfigSection, type EnvReader, missingSetting, SettingError } from '@kimo/service';

/** How a service connects to NATS. */
export class BusConfig extends ConfigSection {
  readonly servers: string[];
  /** The user defaults to the service's name. */
  readonly user?: string;
  readonly password?: string;

  constructor(env: EnvReader) {
    super();
    const urls = env.text('KIMO_NATS_URL') ?? missingSetting('KIMO_NATS_URL');
    this.servers = urls.split(',').map((server) => server.trim());
    if (!this.servers.every((server) => /^(nats|tls):\/\/[^@/\s]+$/.test(server) && URL.canParse(server)))
      throw new SettingError(
        'KIMO_NATS_URL',
        'must be nats://host:port or tls://host:port, or several with commas between',
      );
    this.user = env.text('KIMO_NATS_USER');
    this.password = env.text('KIMO_NATS_PASSWORD');
  }
}

/** The settings that must be the same on the services that write the event log and on the service that creates it. */
export class EventLogConfig extends ConfigSection {
  readonly retentionMs: number;

  constructor(env: EnvReader) {
    super();
    this.retentionMs = env.duration('KIMO_EVENT_RETENTION') ?? 7 * 24 * 3_600_000;
    if (this.retentionMs < 600_000) throw new SettingError('KIMO_EVENT_RETENTION', 'must be at least 10m');
  }
}

const MIB = 1024 ** 2;

function parseStorage(text: string): number | undefined {
  const bytes = /^\d+(\.\d+)?[MGT]i?$/.test(text) ? Math.floor(quantityValue(text)) : 0;
  return bytes >= MIB ? bytes : undefined;
}

/** The settings of the service that creates the streams and the buckets. */
export class JetStreamConfig extends ConfigSection {
  readonly replicas: number;
  /** The max_file_store of each NATS server. The default is that of k8s/base/nats/nats.conf. */
  readonly storageBytes: number;

  constructor(env: EnvReader) {
    super();
    this.replicas = env.integer('KIMO_NATS_REPLICAS', 1, 5) ?? 1;
    this.storageBytes =
      env.parsed('KIMO_NATS_STORAGE', 'a size of 1Mi or more, such as 500Mi or 4Gi', parseStorage) ?? 4_096 * MIB;
  }
}
