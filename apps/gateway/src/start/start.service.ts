import { Injectable } from '@nestjs/common';
import { admissionTermsAnnotation } from '@kimo/admission';
import type { ChallengeInstance, ChallengeTemplate, InstanceSpec } from '@kimo/crd';
import { instanceModeOf, ledgerName } from '@kimo/domain';
import { Clock, KeyedMutex, Logger } from '@kimo/service';
import { InstanceReader } from '../instances/instance-reader.service';
import { TemplatesService } from '../templates/templates.service';
import { ConcurrencyLimiter } from './concurrency-limiter';
import { FailedInstanceCleaner } from './failed-instance-cleaner.service';
import { InstanceCreator } from './instance-creator.service';
import { buildInstanceSpec } from './instance-spec';
import { SpareClaimer } from './spare-claimer.service';
import { StartAdmission } from './start-admission.service';
import { assertCallerMayStart } from './start-permissions';
import { retryableStartFailure, templateClosed } from './start-refusals';
import type { StartRequest } from './start-request';

export interface StartResult {
  readonly instance: ChallengeInstance;
  /** False when the owner already had this instance. */
  readonly created: boolean;
}

/**
 * The start use case, for every protocol. It ends with an admitted ChallengeInstance in the cluster, and the instance
 * controller then creates the pods.
 */
@Injectable()
export class StartService {
  /** Saves wasted writes when teammates click together. The ledger, not this lock, keeps the quota exact. */
  private readonly ledgerLocks = new KeyedMutex();
  /**
   * 32 starts keep an API server busy. Without a limit, a burst would send the first write of every start before the
   * second write of any, so no start would finish until the end and many calls would time out.
   */
  private readonly limiter = new ConcurrencyLimiter({
    concurrency: 32,
    maxWaitMs: 60_000,
    createTimeoutError: retryableStartFailure,
  });

  constructor(
    private readonly templates: TemplatesService,
    private readonly reader: InstanceReader,
    private readonly admission: StartAdmission,
    private readonly spareClaimer: SpareClaimer,
    private readonly creator: InstanceCreator,
    private readonly cleaner: FailedInstanceCleaner,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  async start(request: StartRequest): Promise<StartResult> {
    assertCallerMayStart(request);
    const spec = buildInstanceSpec(request, this.getStartableTemplate(request), this.clock.now());
    return this.ledgerLocks.run(ledgerName(spec), async () => {
      // Every team asks for the same shared instance, so the cache answers without a check against the ledger.
      const shared = spec.team === undefined && (await this.reader.findLive(request.caller, request.template));
      if (shared) return { instance: shared, created: false };
      return this.limiter.run(() => this.runSteps(request, spec));
    });
  }

  private async runSteps(request: StartRequest, spec: InstanceSpec): Promise<StartResult> {
    // 1. Read the template again, because it may have been edited or closed while the request waited.
    const template = this.getStartableTemplate(request);

    // 2. Check for a duplicate, a pause, the quota and the proof of work before the instance is written.
    const precheck = await this.admission.precheck(request, template, spec);
    if ('existing' in precheck) return { instance: precheck.existing, created: false };

    // 3. Claim a spare, or else create an instance.
    const writeBeganAt = performance.now();
    const annotations = admissionTermsAnnotation(precheck.terms);
    const instance =
      (await this.spareClaimer.claim(request, template, spec, annotations)) ??
      (await this.creator.create(request, template, spec, annotations));

    // 4. Record the instance in its team's ledger. A start on another replica may have got there first.
    const duplicate = await this.admission.admit(request, instance, instanceModeOf(template.spec), writeBeganAt);
    if (duplicate) return { instance: duplicate.existing, created: false };
    this.logger.info('started an instance', {
      instance: instance.metadata.name,
      warm: instance.spec.claimedAt !== undefined,
      requestId: request.requestId,
    });

    // 5. Delete the failed instances that the new instance replaces.
    await this.cleaner.deleteFailedInstances(template, spec);
    return { instance, created: true };
  }

  private getStartableTemplate({ caller, template: name, preview }: StartRequest): ChallengeTemplate {
    const template = this.templates.getVisible(caller, name);
    if (!preview && !this.templates.isOpen(name)) throw templateClosed();
    return template;
  }
}
