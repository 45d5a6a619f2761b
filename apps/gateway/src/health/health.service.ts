import { Injectable } from '@nestjs/common';
import { BusClient, BusConnection } from '@kimo/bus';
import { InstanceCache } from '@kimo/caches';
import {
  type AdapterHealth,
  type AdminHealthView,
  type HealthIssue,
  healthIssue,
  type HealthView,
  Refusal,
} from '@kimo/contracts';
import { Clock, HealthChecks, SingleFlight } from '@kimo/service';
import { Authenticator } from '../auth/authenticator.service';

const ADAPTER_TIMEOUT_MS = 3_000;

/** The cause and the detail of each issue that the gateway sees for itself. */
const GATEWAY_ISSUES = {
  cluster_unreachable: ['the gateway cannot reach Kubernetes', "Its watch of instances fails. See the gateway's log."],
  bus_disconnected: ['the gateway is not connected to NATS', "See the log of NATS, and the gateway's."],
  adapter_unreachable: [
    'no adapter answers',
    'Nobody can sign in, and no event is delivered. Check the backend-adapter pods.',
  ],
  sign_in_failing: ['the platform does not answer sign-ins', "See the adapter's log."],
} as const;

type GatewayIssueCode = keyof typeof GATEWAY_ISSUES;

@Injectable()
export class HealthService {
  private readonly reports = new SingleFlight<AdminHealthView>();
  /** When this replica first saw each of its present issues. */
  private readonly noticedAt = new Map<GatewayIssueCode, number>();

  constructor(
    healthChecks: HealthChecks,
    private readonly bus: BusConnection,
    private readonly client: BusClient,
    private readonly instances: InstanceCache,
    private readonly authenticator: Authenticator,
    private readonly clock: Clock,
  ) {
    // Readiness waits only for the first connection. In a later outage, a clear 503 is better than no gateway at all.
    let hasConnected = false;
    bus.whileConnected((_, disconnected) => {
      hasConnected = true;
      this.noticedAt.delete('bus_disconnected');
      disconnected.addEventListener('abort', () => this.noticedAt.set('bus_disconnected', clock.now()));
    });
    healthChecks.readiness.push(() => (hasConnected ? undefined : 'NATS has not answered yet'));
  }

  /** Leaves out the details, which can hold the platform's address and the names of instances. */
  async getPublicView(): Promise<HealthView> {
    const { status, checks, issues } = await this.getAdminView();
    const shown = issues.map(({ code, severity, since, cause }) => ({ code, severity, since, cause }));
    return { status, checks, ...(shown.length > 0 && { issues: shown }) };
  }

  getAdminView(): Promise<AdminHealthView> {
    return this.reports.run('', async () => {
      const [backend, adapter] = await Promise.all([this.isBackendAnswering(), this.askAdapter()]);
      const checks = { cluster: this.instances.all.isCurrent, bus: this.bus.isConnected, backend };
      const issues = [
        ...this.issueIf('cluster_unreachable', !checks.cluster),
        ...this.issueIf('bus_disconnected', !checks.bus),
        ...this.issueIf('adapter_unreachable', checks.bus && !adapter),
        ...this.issueIf('sign_in_failing', adapter !== undefined && !backend),
        ...(adapter?.issues ?? []),
      ];
      const status = issues.every(({ severity }) => severity === 'info') ? 'ok' : 'degraded';
      return { status, checks, issues, storage: adapter?.storage ?? null, backlog: adapter?.backlog ?? null };
    });
  }

  private issueIf(code: GatewayIssueCode, isPresent: boolean): HealthIssue[] {
    if (!isPresent) {
      this.noticedAt.delete(code);
      return [];
    }
    const since = this.noticedAt.get(code) ?? this.clock.now();
    this.noticedAt.set(code, since);
    const [cause, detail] = GATEWAY_ISSUES[code];
    return [healthIssue(code, since, cause, detail)];
  }

  private askAdapter(): Promise<AdapterHealth | undefined> {
    return this.client.request('kimo.adapter.health', {}, { timeoutMs: ADAPTER_TIMEOUT_MS }).catch(() => undefined);
  }

  /** A backend that refuses a made-up token is working. */
  private isBackendAnswering(): Promise<boolean> {
    return this.authenticator.authenticate({ credential: 'Bearer kimo-health-check' }).then(
      () => true,
      (error: unknown) => error instanceof Refusal && error.code !== 'backend_unavailable',
    );
  }
}
