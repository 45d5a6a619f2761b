import { BusConfig } from '@kimo/bus';
import { CIDR_HINT, isCidr } from '@kimo/domain';
import { type EnvReader, missingSetting, ServiceConfig } from '@kimo/service';

/** The router's three ports. */
export type ListenerName = 'http' | 'https' | 'tcp';

export class RouterConfig extends ServiceConfig {
  readonly bus: BusConfig;
  readonly listenPorts: Readonly<Record<ListenerName, number>>;
  readonly certificateFiles?: { readonly cert: string; readonly key: string };
  /** The ranges whose PROXY protocol headers are believed. */
  readonly proxyProtocolFrom: readonly string[];
  readonly maxConnections: number;
  readonly maxConnectionsPerInstance: number;
  override readonly drainTimeoutMs: number;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.bus = new BusConfig(env);
    this.listenPorts = {
      http: env.port('KIMO_ROUTER_HTTP_PORT') ?? 8080,
      https: env.port('KIMO_ROUTER_HTTPS_PORT') ?? 8443,
      tcp: env.port('KIMO_ROUTER_TCP_PORT') ?? 1337,
    };
    const [cert, key] = [env.text('KIMO_ROUTER_TLS_CERT'), env.text('KIMO_ROUTER_TLS_KEY')];
    if (cert ?? key) {
      this.certificateFiles = {
        cert: cert ?? missingSetting('KIMO_ROUTER_TLS_CERT', 'with KIMO_ROUTER_TLS_KEY'),
        key: key ?? missingSetting('KIMO_ROUTER_TLS_KEY', 'with KIMO_ROUTER_TLS_CERT'),
      };
    }
    this.proxyProtocolFrom = env.list('KIMO_ROUTER_PROXY_PROTOCOL_FROM', isCidr, CIDR_HINT);
    this.maxConnections = env.integer('KIMO_ROUTER_MAX_CONNECTIONS', 1, 1_000_000) ?? 20_000;
    this.maxConnectionsPerInstance = env.integer('KIMO_ROUTER_MAX_CONNECTIONS_PER_INSTANCE', 1, 1_000_000) ?? 1_000;
    this.drainTimeoutMs = env.duration('KIMO_ROUTER_DRAIN_TIMEOUT') ?? 15_000;
  }
}
