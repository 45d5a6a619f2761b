import { Injectable } from '@nestjs/common';
import type { ChallengeInstance, FlagSecretRef, TemplateSpec } from '@kimo/crd';
import {
  INSTANCE_FLAG_KEY,
  instanceSecretName,
  LABELS,
  receivesFlag,
  revisionSpecOf,
  SPEC_DEFAULTS,
  trimFlag,
} from '@kimo/domain';
import { type Pod, PODS, SECRETS, secretValue } from '@kimo/kube';
import { InformerFactory, Logger } from '@kimo/service';
import { SOLVER_CONTAINER } from '../solver/solver-pod';
import { maskedTail, type Output, readUpToLimit } from './container-output';

// Every service caches every template, so what a status keeps is small.
export const KEPT_CHARACTERS = 4_096;
const CHALLENGE_LOG_LINES = 40;
const MAX_CHALLENGE_PODS = 16;
const LOG_TIMEOUT_MS = 10_000;

export interface CheckFlags {
  /** The flag that the solver must print. */
  readonly expected: string;
  /** The flags that must not be stored. */
  readonly masked: readonly string[];
}

/** Reads a check's flags and logs from the API server each time, so that no cache holds a flag. */
@Injectable()
export class CheckOutputReader {
  constructor(
    private readonly informers: InformerFactory,
    private readonly logger: Logger,
  ) {}

  /** Undefined if the flag that the solver must print is gone. */
  async readFlags(instance: ChallengeInstance, spec: TemplateSpec): Promise<CheckFlags | undefined> {
    const base = spec.flagSecretRef && (await this.readFlag(spec.flagSecretRef));
    const expected = revisionSpecOf(spec).containers.some(receivesFlag)
      ? await this.readFlag({ name: instanceSecretName(instance), key: INSTANCE_FLAG_KEY })
      : base;
    return expected === undefined ? undefined : { expected, masked: base ? [expected, base] : [expected] };
  }

  /** Undefined if the pod's node does not serve the log. */
  readSolverOutput(pod: Pod): Promise<Output | undefined> {
    return this.readLog(pod, { container: SOLVER_CONTAINER });
  }

  /** The last lines of each of the instance's pods, masked. After a crash they include those of the earlier run. */
  async readChallengeLog({ metadata }: ChallengeInstance, { masked }: CheckFlags): Promise<string> {
    const all = await this.informers.api(PODS).list({ labelSelector: `${LABELS.instanceUid}=${metadata.uid}` });
    const pods = all.slice(0, MAX_CHALLENGE_PODS);
    const parts = pods.map(async (pod) => {
      const runs = pod.status?.containerStatuses?.[0]?.restartCount ? [true, false] : [false];
      const share = Math.floor(KEPT_CHARACTERS / pods.length / runs.length);
      const logs = await Promise.all(
        runs.map((previous) => this.readLog(pod, { previous, tailLines: CHALLENGE_LOG_LINES })),
      );
      const text = logs.map((log) => (log ? maskedTail(log, masked, share) : '')).join('');
      return text && `[${pod.metadata.labels?.[LABELS.container]}]\n${text}`;
    });
    return (await Promise.all(parts)).filter(Boolean).join('\n');
  }

  private async readFlag({ name, key = SPEC_DEFAULTS.flagKey }: FlagSecretRef): Promise<string | undefined> {
    return trimFlag(secretValue(await this.informers.api(SECRETS).get(name), key));
  }

  private async readLog(
    { metadata }: Pod,
    query: { container?: string; previous?: boolean; tailLines?: number },
  ): Promise<Output | undefined> {
    const path = `${this.informers.api(PODS).pathOf(metadata)}/log`;
    const signal = AbortSignal.timeout(LOG_TIMEOUT_MS);
    try {
      return await readUpToLimit(
        await this.informers.client.stream({ method: 'GET', path, query, accept: '*/*', signal }),
      );
    } catch (error) {
      this.logger.warnThrottled("cannot read a pod's log", error, { pod: metadata.name });
      return undefined;
    }
  }
}
