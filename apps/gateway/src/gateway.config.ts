import { fileURLToPath } from 'node:url';
import { AdmissionConfig } from '@kimo/admission';
import { BusConfig } from '@kimo/bus';
import { TemplateCacheConfig } from '@kimo/caches';
import { CIDR_HINT, isCidr } from '@kimo/domain';
import { HttpConfig } from '@kimo/http';
import { type EnvReader, ServiceConfig } from '@kimo/service';
import { PRIVATE_RANGES } from './auth/client-address';
import { containsConsole } from './console/console-files';

export class GatewayConfig extends ServiceConfig {
  readonly admission: AdmissionConfig;
  readonly bus: BusConfig;
  readonly http: HttpConfig;
  readonly templateCache: TemplateCacheConfig;
  /** How long the backend's answer about a credential is reused. */
  readonly authCacheTtlMs: number;
  /** The ranges whose X-Forwarded-For header is believed. */
  readonly trustedProxies: readonly string[];
  /** For each player. Zero turns the limit off. */
  readonly readsPerMinute: number;
  /** For each team. Zero turns the limit off. */
  readonly writesPerMinute: number;
  /** The built apps/console. The default folder may be missing, and the API works without it. */
  readonly consoleDir: string;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.admission = new AdmissionConfig(env);
    this.bus = new BusConfig(env);
    this.http = new HttpConfig(env, 8080);
    this.templateCache = new TemplateCacheConfig(env);
    // At least 1, because lru-cache reads a ttl of zero as "never expires".
    this.authCacheTtlMs = Math.max(1, env.duration('KIMO_AUTH_CACHE_TTL') ?? 5_000);
    const trustedProxies = env.list('KIMO_TRUSTED_PROXIES', isCidr, CIDR_HINT);
    this.trustedProxies = trustedProxies.length > 0 ? trustedProxies : PRIVATE_RANGES;
    this.readsPerMinute = env.integer('KIMO_READS_PER_MINUTE', 0, 100_000_000) ?? 1_200;
    this.writesPerMinute = env.integer('KIMO_WRITES_PER_MINUTE', 0, 100_000_000) ?? 60;
    this.consoleDir =
      env.checked('KIMO_CONSOLE_DIR', { accepts: containsConsole, expected: 'a folder with an index.html' }) ??
      fileURLToPath(new URL('../console', import.meta.url));
  }
}
