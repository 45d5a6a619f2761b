import { hostname, networkInterfaces } from 'node:os';
import { dnsLabel } from '@kimo/schema';
import { type EnvReader, missingSetting } from './env-reader';
import { wildcardAddress } from './wildcard-address';

/** A library's part of a service's configuration. The library injects it by its class. */
export abstract class ConfigSection {
  protected readonly isConfigSection = true;
}

/**
 * The settings that every service has. Each service extends this class with its own settings, and with a field for
 * the ConfigSection of each library that it uses.
 */
export class ServiceConfig {
  readonly namespace: string;
  readonly systemNamespace: string;
  readonly replica: string;
  readonly listenHost: string;
  readonly opsPort: number;
  readonly logLevel: string;
  /** How long a stopping service waits for players' connections to end. It is added to the deadline of the shutdown. */
  readonly drainTimeoutMs: number = 0;
  /** Absent in a pod, which uses its ServiceAccount. */
  readonly kubeconfig?: string;

  constructor(
    /** As in `apps/`. */ readonly service: string,
    env: EnvReader,
  ) {
    this.namespace = env.checked('KIMO_NAMESPACE', dnsLabel) ?? 'kimo';
    this.systemNamespace = env.checked('KIMO_SYSTEM_NAMESPACE', dnsLabel) ?? 'kimo-system';
    this.replica = env.text('KIMO_REPLICA_ID') ?? hostname();
    this.listenHost = env.text('KIMO_LISTEN_HOST') ?? wildcardAddress(networkInterfaces());
    this.opsPort = env.port('KIMO_OPS_PORT') ?? 9090;
    this.logLevel = env.choice('KIMO_LOG_LEVEL', ['debug', 'info', 'warn', 'error']) ?? 'info';
    // There is no fallback on ~/.kube/config: a service must not act on somebody's current context.
    this.kubeconfig = env.text('KUBECONFIG');
    if (!this.kubeconfig && !env.text('KUBERNETES_SERVICE_HOST')) missingSetting('KUBECONFIG', 'outside a cluster');
  }
}
