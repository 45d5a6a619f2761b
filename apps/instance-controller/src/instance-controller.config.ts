import { isIP } from 'node:net';
import { AdmissionConfig } from '@kimo/admission';
import { BusConfig, EventLogConfig } from '@kimo/bus';
import { TemplateCacheConfig } from '@kimo/caches';
import { allowsRoot } from '@kimo/domain';
import { dnsName } from '@kimo/schema';
import {
  allowedExceptionsSetting,
  type EnvReader,
  exposureSetting,
  helperImageSetting,
  ingressAddressSetting,
  missingSetting,
  publicPortsSetting,
  ServiceConfig,
} from '@kimo/service';
import type { RoutingSettings } from './exposure/exposure-kind';
import { EXPOSURE_KINDS } from './exposure/exposure-kinds';

const HOST = {
  accepts: (text: string): boolean => isIP(text) !== 0 || dnsName.accepts(text),
  expected: 'a host name or an IP address, with no scheme or port',
};

/** The Gateway API's own pattern, so that the API server refuses no route for its timeout. */
const GATEWAY_API_DURATION = {
  accepts: (text: string): boolean => /^(\d{1,5}(h|m|s|ms)){1,4}$/.test(text),
  expected: 'a duration such as 90s or 1h, or 0s for no timeout',
};

function parseGateway(text: string): RoutingSettings['gateway'] {
  const [namespace = '', name = '', ...rest] = text.split('/');
  return rest.length === 0 && dnsName.accepts(namespace) && dnsName.accepts(name) ? { namespace, name } : undefined;
}

function readRouting(env: EnvReader): RoutingSettings {
  const exposure = EXPOSURE_KINDS[exposureSetting(env)];
  const requireIfNeeded = <T>(name: string, value: T | undefined): T | undefined =>
    !value && exposure.requiredSettings.includes(name)
      ? missingSetting(name, `when KIMO_EXPOSURE is ${exposure.name}`)
      : value;
  const domain = requireIfNeeded('KIMO_DOMAIN', env.checked('KIMO_DOMAIN', dnsName));
  const gateway = requireIfNeeded(
    'KIMO_GATEWAY',
    env.parsed('KIMO_GATEWAY', "a Gateway's namespace/name", parseGateway),
  );
  const tlsSecret = env.checked('KIMO_TLS_SECRET', dnsName);
  return {
    exposure,
    domain,
    gateway,
    listeners: {
      http: env.checked('KIMO_HTTP_LISTENER', dnsName),
      tls: env.checked('KIMO_TLS_LISTENER', dnsName),
    },
    routeTimeout: env.checked('KIMO_ROUTE_TIMEOUT', GATEWAY_API_DURATION),
    tlsSecret,
    https: env.flag('KIMO_HTTPS') || tlsSecret !== undefined,
    ports: publicPortsSetting(env),
    tcpHost: env.checked('KIMO_TCP_HOST', HOST),
    ingressClass: env.checked('KIMO_INGRESS_CLASS', dnsName),
    ingressAddress: ingressAddressSetting(env),
  };
}

export class InstanceControllerConfig extends ServiceConfig {
  readonly admission: AdmissionConfig;
  readonly bus: BusConfig;
  readonly eventLog: EventLogConfig;
  readonly templateCache: TemplateCacheConfig;
  readonly routing: RoutingSettings;
  /** The host that players use for NodePorts. The default is the address of a ready node. */
  readonly publicHost?: string;
  /** The host that probes connect to, where the controller cannot reach the public address. */
  readonly probeHost?: string;
  /** Zero turns the probes off. */
  readonly probeTimeoutMs: number;
  readonly helperImage: string;
  readonly allowedExceptions: readonly string[];
  readonly allowsRoot: boolean;
  /** Whether a challenge's code starts only once its pod has seen the fence hold. */
  readonly waitForFence: boolean;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.admission = new AdmissionConfig(env);
    this.bus = new BusConfig(env);
    this.eventLog = new EventLogConfig(env);
    this.templateCache = new TemplateCacheConfig(env);
    this.routing = readRouting(env);
    this.publicHost = env.checked('KIMO_PUBLIC_HOST', HOST);
    this.probeHost = env.checked('KIMO_PROBE_HOST', HOST);
    this.probeTimeoutMs = env.duration('KIMO_PROBE_TIMEOUT') ?? 5_000;
    this.helperImage = helperImageSetting(env);
    this.allowedExceptions = allowedExceptionsSetting(env);
    this.allowsRoot = allowsRoot(this.allowedExceptions);
    this.waitForFence = env.flag('KIMO_WAIT_FOR_FENCE');
  }
}
