import type { AdminTemplateView, InstanceView } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { hasStarted } from '@kimo/domain';
import { CliError } from '../command-line/cli-error';
import { clearProgress, printMessage, showProgress } from '../command-line/output';
import { type GatewayClient, isRefusal, isStarting } from '../gateway/gateway-client';
import { formatInstanceState } from '../instances/format-instances';
import { readLogs, splitLines } from '../instances/read-logs';
import { poll } from '../poll';

const OWNER = 'dev';
const POLL_MS = 1_000;
const CACHE_TIMEOUT_MS = 30_000;
const CRASH_LINES = 20;

/** `keep`: leave a current instance alone. `reset`: replace its pods, at the same address. `replace`: start anew. */
type RestartMode = 'keep' | 'reset' | 'replace';

export async function waitForRevisionInGateway(
  admin: GatewayClient,
  { metadata: { name }, status }: ChallengeTemplate,
  signal: AbortSignal,
): Promise<void> {
  const hasRevision = async (): Promise<boolean> => {
    const { items } = await admin.request<{ items: AdminTemplateView[] }>('GET', '/admin/templates');
    return items.some((view) => view.name === name && view.ready && view.revision === status?.revision);
  };
  if (await poll(hasRevision, Boolean, CACHE_TIMEOUT_MS, signal)) return;
  throw new CliError('unavailable', `The gateway at ${admin.url} does not see the template ${name}.`);
}

/** The preview instance that `kimo dev` runs of one template. A preview is outside the quota and the rounds. */
export class DevInstance {
  constructor(
    private readonly admin: GatewayClient,
    readonly template: string,
  ) {}

  /** Asks for an instance of the template's present revision, and does not wait for it to run. */
  async start(applied: ChallengeTemplate, restart: RestartMode, signal: AbortSignal): Promise<InstanceView> {
    await waitForRevisionInGateway(this.admin, applied, signal);
    const live = await this.findLiveInstance();
    if (live && restart === 'keep' && !live.outdated && live.phase === 'Running') return live;
    if (live && restart === 'reset') return this.admin.resetInstance(live.name);
    await this.stop();
    return this.admin.startInstance({ template: this.template, team: OWNER, player: OWNER, preview: true });
  }

  /** Waits until the instance runs or has failed. Its startTimeout bounds the wait. */
  async waitUntilStartedOrFailed(instance: InstanceView, signal: AbortSignal): Promise<InstanceView> {
    let message: string | null = null;
    while (isStarting(instance)) {
      if (instance.message && instance.message !== message)
        printMessage(`${formatInstanceState(instance)}: ${instance.message}`);
      message = instance.message;
      if (!message) showProgress(`${instance.name}: ${formatInstanceState(instance)}`);
      instance = await this.admin.getInstance(instance.name, { waitMs: POLL_MS, signal });
    }
    clearProgress();
    return instance;
  }

  /** Prints the instance's message, and the last lines of each container's crashed run. */
  async reportFailure(instance: InstanceView): Promise<void> {
    printMessage(`${instance.name} is ${formatInstanceState(instance)}. ${instance.message ?? ''}`);
    // The message matters more than a log that cannot be read.
    const logs = await readLogs(this.admin, instance.name, { previous: true }).catch(() => []);
    for (const { container, pod, text } of logs.filter((item) => item.text.trim())) {
      printMessage(pod ? `The last lines of ${container}:` : 'Its last lines:');
      for (const line of splitLines(text).slice(pod ? -CRASH_LINES : 0))
        printMessage(`  ${line.replaceAll('\t', '  ')}`);
    }
  }

  async stop(): Promise<void> {
    const live = await this.findLiveInstance();
    if (!live) return;
    await this.admin.stopInstance(live.name).catch((error: unknown) => {
      if (!isRefusal(error, 'not_found')) throw error;
    });
  }

  private async findLiveInstance(): Promise<InstanceView | undefined> {
    const instances = await this.admin.listInstances({ challenge: this.template, team: OWNER });
    return instances.find((instance) => isStarting(instance) || hasStarted(instance.phase));
  }
}
