import { Module } from '@nestjs/common';
import { AdmissionModule } from '@kimo/admission';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { KubernetesModule } from '@kimo/service';
import { ChildrenModule } from '../children/children.module';
import { ReachabilityModule } from '../reachability/reachability.module';
import { ActivityLeases } from '../sleep/activity-leases.service';
import { AdmissionStep } from './admission.step';
import { ClaimDeferralStep } from './claim-deferral.step';
import { WithdrawnExceptionsStep } from './withdrawn-exceptions.step';
import { FenceStep } from './fence.step';
import { IssuedFlagsStep } from './issued-flags.step';
import { NetworkStep } from './network.step';
import { QueueStep } from './queue.step';
import { QuotaReservations } from './quota-reservations.service';
import { ReachabilityStep } from './reachability.step';
import { ResetStep } from './reset.step';
import { RestartStep } from './restart.step';
import { RevisionCache } from './revision-cache';
import { RevisionStep } from './revision.step';
import { RoutesStep } from './routes.step';
import { SecretStep } from './secret.step';
import { SleepStep } from './sleep.step';
import { StepRunner } from './step-runner.service';
import { WorkloadStep } from './workload.step';

/** The steps of reconciling a live instance. Their order is in instance.reconciler.ts. */
@Module({
  imports: [
    AdmissionModule,
    ChildrenModule,
    InstanceCacheModule,
    KubernetesModule,
    ReachabilityModule,
    TemplateCacheModule,
  ],
  providers: [
    AdmissionStep,
    ClaimDeferralStep,
    WithdrawnExceptionsStep,
    FenceStep,
    IssuedFlagsStep,
    NetworkStep,
    QueueStep,
    ReachabilityStep,
    ResetStep,
    RestartStep,
    RevisionStep,
    RoutesStep,
    SecretStep,
    SleepStep,
    WorkloadStep,
    ActivityLeases,
    QuotaReservations,
    RevisionCache,
    StepRunner,
  ],
  exports: [ActivityLeases, QuotaReservations, RevisionCache, StepRunner],
})
export class StepsModule {}
