import { Injectable } from '@nestjs/common';
import { TemplateCache } from '@kimo/caches';
import { earliest, KubeEventRecorder, type RequeueAt } from '@kimo/controller';
import { INSTANCE_KIND, withCondition } from '@kimo/crd';
import { hasStarted, type ObservedStatus, SPEC_DEFAULTS } from '@kimo/domain';
import { PodLogsService } from '../logs/pod-logs.service';
import { EndpointProber } from '../reachability/endpoint-prober.service';
import { reportWhileWaking } from '../sleep/sleep-plan';
import type { ReconcileContext } from '../steps/step';
import { StatusWriter } from './status-writer.service';
import { failureOf, nextWorkloadStatus, timeoutAt } from './workload-status';

/**
 * Ends a reconcile: applies the queueTimeout and the startTimeout to what the steps found, and makes the one status write.
 */
@Injectable()
export class StatusReporter {
  constructor(
    private readonly statusWriter: StatusWriter,
    private readonly templateCache: TemplateCache,
    private readonly podLogs: PodLogsService,
    private readonly prober: EndpointProber,
    private readonly kubeEvents: KubeEventRecorder,
  ) {}

  async record({
    stored,
    instance,
    now,
    inputs,
    report: found,
    observed,
    issuedFlags,
    reachable,
    requeueAt,
  }: ReconcileContext): Promise<RequeueAt> {
    if (!found) return requeueAt;
    const { spec, status } = instance;
    const revisionSpec = inputs?.revisionSpec;
    const template = this.templateCache.templates.get(spec.templateRef);
    const timeouts = {
      startTimeout: revisionSpec?.startTimeout ?? SPEC_DEFAULTS.startTimeout,
      queueTimeout: template?.spec.queueTimeout ?? SPEC_DEFAULTS.queueTimeout,
    };
    const { report, ...waking } = reportWhileWaking(found, status, timeouts.startTimeout, now);
    const workload = nextWorkloadStatus(report, status.workload, now);
    const failure = failureOf(report, workload, timeouts, now);
    // A reset keeps the ttl, and so the expiry, that the instance started with.
    const setsLifetime = revisionSpec && observed && !status.startedAt;
    const setsTemplateUid = template && !status.templateUid && report.reason !== 'TemplateMissing';
    const update: ObservedStatus = {
      ...observed,
      ...waking.observed,
      workload,
      ...(issuedFlags && { issuedFlags }),
      ...(setsLifetime && { ttl: revisionSpec.ttl, maxLifetime: revisionSpec.maxLifetime }),
      ...(setsTemplateUid && { templateUid: template.metadata.uid }),
      ...(reachable && { conditions: withCondition(status.conditions, reachable, stored.metadata.generation, now) }),
      ...(failure && { failure, logTail: await this.podLogs.readFailureTail(stored, report.detail) }),
    };
    await this.statusWriter.write(stored, update, now, report.detail);
    if (hasStarted(workload.state)) this.prober.forgetProbe(stored);
    if (reachable?.isTrue === false)
      this.kubeEvents.warn(INSTANCE_KIND, stored, 'Unreachable', reachable.message ?? '');
    return earliest(timeoutAt(workload, timeouts), waking.until, requeueAt);
  }
}
