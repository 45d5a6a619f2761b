import type { Backend } from '@kimo/backend';
import { BusConfig, EventLogConfig, JetStreamConfig, SIGN_IN_RETENTION_MS } from '@kimo/bus';
import { HttpConfig } from '@kimo/http';
import { type EnvReader, ServiceConfig, SettingError } from '@kimo/service';
import { createBackend } from './backends/backends';
import { type CtfdRulesConfig, readCtfdRulesConfig } from './ctfd-rules/ctfd-rules.config';
import { WebhookConfig } from './delivery/webhook.config';

export class BackendAdapterConfig extends ServiceConfig {
  readonly bus: BusConfig;
  readonly eventLog: EventLogConfig;
  readonly http: HttpConfig;
  readonly jetStream: JetStreamConfig;
  /** The backend that KIMO_BACKEND selects. Its constructor reads its own settings, and no other backend's are read. */
  readonly backend: Backend;
  readonly ctfdRules?: CtfdRulesConfig;
  /** When the admin token is unset, no credential matches it. */
  readonly adminToken?: string;
  /** How long the platform's last answer about a player stands in while the platform is slow or down. */
  readonly authGraceMs: number;
  readonly webhook: WebhookConfig;
  /** The Chall-Manager protocol is off while its secret is unset. */
  readonly challManagerSecret?: string;
  /** The rCTF instancer protocol is off while its secret is unset. */
  readonly rctfInstancerSecret?: string;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.bus = new BusConfig(env);
    this.eventLog = new EventLogConfig(env);
    this.http = new HttpConfig(env, 8081);
    this.jetStream = new JetStreamConfig(env);
    this.backend = createBackend(env);
    this.ctfdRules = readCtfdRulesConfig(env, this.backend.name);
    this.adminToken = env.secret('KIMO_ADMIN_TOKEN');
    if (this.adminToken && /[^!-~]/.test(this.adminToken))
      throw new SettingError('KIMO_ADMIN_TOKEN', 'must be printable ASCII with no spaces');
    this.authGraceMs = env.duration('KIMO_AUTH_GRACE') ?? 15 * 60_000;
    if (this.authGraceMs > SIGN_IN_RETENTION_MS)
      throw new SettingError('KIMO_AUTH_GRACE', `must be at most ${SIGN_IN_RETENTION_MS / 3_600_000}h`);
    this.webhook = new WebhookConfig(env);
    this.challManagerSecret = env.secret('KIMO_CHALL_MANAGER_SECRET');
    this.rctfInstancerSecret = env.secret('KIMO_RCTF_INSTANCER_SECRET');
  }
}
