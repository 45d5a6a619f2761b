import { Injectable } from '@nestjs/common';
import { type ChallengeInstance, maskFlags, messageOf } from '@kimo/api';
import type { ContainerLog } from '@kimo/bus';
import { Catalog } from '@kimo/controller';
import { Watches } from '@kimo/service';
import { Children, childrenOf } from '../children/children';
import { InstanceSecrets } from '../children/instance-secrets';
import type { PodState } from '../observe/pod-state';

// Players write these logs, so both what is read and what is kept are bounded.
const MAX_PODS = 20;
const READ_BYTES = 32_768;
const KEPT_CHARACTERS = 4_096;

@Injectable()
export class PodLogs {
  constructor(
    private readonly watches: Watches,
    private readonly children: Children,
    private readonly secrets: InstanceSecrets,
    private readonly catalog: Catalog,
  ) {}

  /** Flags are masked. If they cannot be read to be masked, this rejects. */
  async read(instance: ChallengeInstance, tailLines: number): Promise<ContainerLog[]> {
    const pods = childrenOf(this.children.pods, instance)
      .flatMap(({ state }) => state ?? [])
      .slice(0, MAX_PODS);
    if (pods.length === 0) return [];
    const source = this.catalog.templates.get(instance.spec.templateRef)?.spec.flagSecretRef;
    const [held, base] = await Promise.all([this.secrets.held(instance), source && this.secrets.read(source)]);
    const flags = base ? [...held, base] : held;
    return Promise.all(
      pods.map(async (pod) => ({ container: pod.container, text: maskFlags(await this.tail(pod, tailLines), flags) })),
    );
  }

  /** What stays in the status once the pods are gone. */
  async epitaph(instance: ChallengeInstance, detail: string | undefined): Promise<string | undefined> {
    const logs = await this.read(instance, 40).catch((error: unknown) => [
      { container: 'kimo', text: `No logs: ${messageOf(error)}` },
    ]);
    const share = Math.floor(KEPT_CHARACTERS / Math.max(1, logs.length));
    const parts = logs.filter(({ text }) => text).map(({ container, text }) => `[${container}]\n${text.slice(-share)}`);
    return [detail?.slice(0, 1_000), ...parts].filter(Boolean).join('\n') || undefined;
  }

  private async tail({ name, restarted }: PodState, tailLines: number): Promise<string> {
    const path = `${this.children.pods.api.pathOf({ name })}/log`;
    const fetch = (previous: boolean): Promise<string> =>
      this.watches.client
        .text({
          method: 'GET',
          path,
          query: { tailLines, limitBytes: READ_BYTES, previous },
          accept: '*/*',
          signal: AbortSignal.timeout(3_000),
        })
        // A container that never started has no log.
        .catch(() => '');
    return (await fetch(false)) || (restarted ? fetch(true) : '');
  }
}
