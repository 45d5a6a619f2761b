import type { ChallengeTemplate, CheckStatus } from '@kimo/crd';
import { currentCheckOf, isCheckInstance, LABELS } from '@kimo/domain';
import { CONFIG_MAPS, LEASES, requestCheck } from '@kimo/kube';
import { eventually, until, type World } from '@kimo/testing';

// Checks wait for each other, so one result can take much longer than one start.
const RESULT_TIMEOUT = { timeoutMs: 240_000 };

/** Requests checks and waits for their results, for the specs in this folder. */
export class CheckDriver {
  constructor(private readonly kimo: World) {}

  template(name: string): Promise<ChallengeTemplate> {
    return until(() => this.kimo.templates.get(name));
  }

  async edit(name: string, spec: object): Promise<void> {
    await this.kimo.kubectl(['patch', 'ctpl', name, '--type=merge', '-p', JSON.stringify({ spec })]);
  }

  /** Waits for a result of the newest revision and the present solver, other than the result `after`. */
  result(name: string, after?: CheckStatus): Promise<CheckStatus> {
    return until(async () => {
      const check = currentCheckOf(await this.template(name));
      return check?.finishedAt === after?.finishedAt ? undefined : check;
    }, RESULT_TIMEOUT);
  }

  /** Requests a check, and waits for the answer. */
  async checkNow(name: string): Promise<CheckStatus> {
    const request = await requestCheck(this.kimo.api(LEASES), await this.template(name));
    return until(async () => {
      const check = (await this.template(name)).status?.check;
      return (check?.requestCount ?? 0) >= request && check;
    }, RESULT_TIMEOUT);
  }

  /** Waits for the template's solver to run, and returns the name of the check's instance. */
  async runningSolver(name: string): Promise<string> {
    const labelSelector = `${LABELS.check}=${name}`;
    const pod = await until(
      async () => (await this.kimo.pods.list({ labelSelector })).find(({ status }) => status?.phase === 'Running'),
      RESULT_TIMEOUT,
    );
    return pod.metadata.ownerReferences?.[0]?.name ?? '';
  }

  /** Waits until no check has an instance, and no solver a pod, a policy or files. */
  async expectNoChecksLeft(): Promise<void> {
    const { kimo } = this;
    await eventually(async () => {
      const selector = { labelSelector: LABELS.check };
      const lists = await Promise.all([
        kimo.pods.list(selector),
        kimo.policies.list(selector),
        kimo.api(CONFIG_MAPS).list(selector),
      ]);
      const left = [...lists.flat(), ...(await kimo.instances.list()).filter(isCheckInstance)];
      expect(left.map(({ metadata }) => metadata.name)).toEqual([]);
    });
  }
}
