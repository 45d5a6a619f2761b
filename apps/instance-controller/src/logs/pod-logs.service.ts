import { Injectable } from '@nestjs/common';
import type { LogTail } from '@kimo/bus';
import { TemplateCache } from '@kimo/caches';
import type { ContainerLog, LogOptions } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import { isLiveInstance } from '@kimo/domain';
import { isKubeError, KubeClient } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { ChildCaches, childrenOf } from '../children/child-caches';
import { FlagReader } from '../children/flag-reader.service';
import type { PodState } from '../observe/pod-state';
import { type KnownFlags, lastLines, maskLog, readEnd } from './log-text';

// Players write these logs, so both what is read and what is kept are bounded.
const MAX_PODS = 20;
const TAIL_LINES = 200;
const READ_BYTES = 262_144;
// The kubelet serves one file of a log, and starts a new file at about 10 MiB.
const STREAMED_BYTES = 64 * 1024 ** 2;
const READ_TIMEOUT_MS = 3_000;
const SHOWN_BYTES = 32_768;
/** For all the containers of an instance together. */
const KEPT_BYTES = 65_536;
const STATUS_CHARACTERS = 4_096;
// The kubelet answers 200 with this text for a container that it has just removed.
const REMOVED_CONTAINER = /^unable to retrieve container logs for \S+$/;

interface Run {
  readonly previous?: boolean;
  readonly since?: string;
  readonly tailLines: number;
}

/** Until a container is started again, the kubelet calls its last run the current one. */
const awaitsRestart = ({ problem }: PodState): boolean => problem?.exitCode !== undefined && !problem.isRunningAgain;

@Injectable()
export class PodLogsService {
  constructor(
    private readonly client: KubeClient,
    private readonly children: ChildCaches,
    private readonly flagReader: FlagReader,
    private readonly templateCache: TemplateCache,
  ) {}

  hasPods(instance: ChallengeInstance): boolean {
    return this.podsOf(instance).length > 0;
  }

  read(instance: ChallengeInstance, { container, previous, since }: LogOptions): Promise<ContainerLog[]> {
    const pods = this.podsOf(instance).filter((pod) => container === undefined || pod.container === container);
    return this.readMasked(instance, pods, async (pod) => {
      const run = (isPrevious: boolean): Promise<string> =>
        this.readRun(pod, { previous: isPrevious, since, tailLines: since ? 1_000 : TAIL_LINES }).catch(() => '');
      if (previous) return run(!awaitsRestart(pod));
      // A container can crash and start again between two requests of a client that follows the log.
      if (since) return (pod.restarted ? await run(true) : '') + (await run(false));
      return (await run(false)) || (pod.restarted ? run(true) : '');
    });
  }

  /** What is kept after the pods have gone. A log that cannot be read is replaced by a line that says why. */
  async readTail(instance: ChallengeInstance): Promise<Pick<LogTail, 'logs' | 'previous'> & { isComplete: boolean }> {
    const pods = this.podsOf(instance).slice(0, MAX_PODS);
    let isComplete = true;
    const readRun = async (pod: PodState, previous: boolean): Promise<string> => {
      try {
        if (pod.isNodeLost) throw new Error('its node does not answer');
        return await this.readRun(pod, { previous, tailLines: TAIL_LINES });
      } catch (error) {
        isComplete = false;
        return `KIMO could not read this log: ${errorMessage(error)}\n`;
      }
    };
    // Everything is read at once, because Kubernetes may be deleting the pods and the Secret already.
    const [flags, runs] = await Promise.all([
      this.readFlags(instance),
      Promise.all(
        pods.map((pod) =>
          Promise.all([readRun(pod, false), pod.restarted && !awaitsRestart(pod) ? readRun(pod, true) : '']),
        ),
      ),
    ]);
    const share = Math.min(SHOWN_BYTES, Math.floor(KEPT_BYTES / Math.max(1, runs.flat().filter(Boolean).length)));
    const logsOf = (run: 0 | 1): ContainerLog[] =>
      pods.map(({ container }, index) => ({
        container,
        text: lastLines(maskLog(runs[index]?.[run] ?? '', flags), share),
      }));
    return { logs: logsOf(0), previous: logsOf(1).filter(({ text }) => text), isComplete };
  }

  /** The cause of a failure and the last lines of each pod, for the status, which outlives the pods. */
  async readFailureTail(instance: ChallengeInstance, detail: string | undefined): Promise<string | undefined> {
    const logs = await this.readMasked(instance, this.podsOf(instance), (pod) =>
      this.readRun(pod, { previous: pod.problem?.isRunningAgain, tailLines: 40 }).catch(() => ''),
    ).catch((error: unknown) => [{ container: 'kimo', text: `No logs: ${errorMessage(error)}` }]);
    const share = Math.floor(STATUS_CHARACTERS / Math.max(1, logs.length));
    const parts = logs.filter(({ text }) => text).map(({ container, text }) => `[${container}]\n${text.slice(-share)}`);
    return [detail?.slice(0, 1_000), ...parts].filter(Boolean).join('\n') || undefined;
  }

  private podsOf(instance: ChallengeInstance): PodState[] {
    return childrenOf(this.children.pods, instance).flatMap(({ state }) => state ?? []);
  }

  private async readMasked(
    instance: ChallengeInstance,
    pods: readonly PodState[],
    readText: (pod: PodState) => Promise<string>,
  ): Promise<ContainerLog[]> {
    if (pods.length === 0) return [];
    const flags = await this.readFlags(instance);
    return Promise.all(
      pods.slice(0, MAX_PODS).map(async (pod) => ({
        container: pod.container,
        pod: pod.name,
        text: lastLines(maskLog(await readText(pod), flags), SHOWN_BYTES),
      })),
    );
  }

  /** Rejects if the flags cannot be read, because they could then not be masked. */
  private async readFlags(instance: ChallengeInstance): Promise<KnownFlags> {
    const template = this.templateCache.templates.get(instance.spec.templateRef);
    const source = template?.spec.flagSecretRef;
    const [own, templateFlag] = await Promise.all([
      this.flagReader.readInstanceFlags(instance),
      source && this.flagReader.read(source),
    ]);
    const digest = instance.status?.flagDigest;
    const mayHaveHadFlag = !template || Boolean(source ?? digest ?? instance.spec.flagSecretRef);
    // A foreground deletion removes the instance's Secret before its pods.
    const isLost = own.length === 0 && mayHaveHadFlag && !isLiveInstance(instance);
    return { flags: templateFlag ? [...own, templateFlag] : own, ...(isLost && { lost: { digest } }) };
  }

  private async readRun(pod: PodState, { previous = false, since, tailLines }: Run): Promise<string> {
    const requestUpTo = (limitBytes: number) => ({
      method: 'GET' as const,
      path: `${this.children.pods.api.pathOf(pod)}/log`,
      query: {
        ...{ tailLines, previous, limitBytes, container: pod.problem?.initContainer },
        ...(since && { sinceTime: since, timestamps: true }),
      },
      accept: '*/*',
      signal: AbortSignal.timeout(READ_TIMEOUT_MS),
    });
    try {
      const text = await this.client.text(requestUpTo(READ_BYTES));
      if (REMOVED_CONTAINER.test(text)) throw new Error('its container was removed');
      if (Buffer.byteLength(text) < READ_BYTES) return text;
      // The kubelet's limit drops the newest bytes, which are those that matter, so a long log is read to its end.
      return await readEnd(await this.client.stream(requestUpTo(STREAMED_BYTES)), READ_BYTES);
    } catch (error) {
      // A container that never started has no log.
      if (isKubeError(error, 400)) return '';
      throw error;
    }
  }
}
