import type { RequeueAt } from '@kimo/controller';
import type {
  ChallengeInstance,
  ConditionUpdate,
  Endpoint,
  InstanceStatus,
  IssuedFlag,
  NetworkFence,
  RoutingStatus,
} from '@kimo/crd';
import type { ObservedStatus } from '@kimo/domain';
import type { AssignedPodValues } from '../build/deployment';
import type { WorkloadInputs } from '../build/workload-inputs';
import type { NewRestart } from '../observe/restarts';
import type { WorkloadReport } from '../observe/workload-report';

/** How soon to reconcile an instance again while it waits for something that no watch reports. */
export const POLL_INTERVAL_MS = 2_000;

/** What a step adds to the reconcile. A later step's value replaces an earlier one, but the earliest `requeueAt` counts. */
export interface StepResult extends AssignedPodValues {
  /** The instance has to wait, so the remaining steps are skipped. */
  readonly stop?: true;
  readonly requeueAt?: RequeueAt;
  /** The state to record. A reconcile that ends without a report writes no status. */
  readonly report?: WorkloadReport;
  /** Further status fields to record along with the report. */
  readonly observed?: ObservedStatus;
  readonly reachable?: ConditionUpdate;
  readonly inputs?: WorkloadInputs;
  readonly fence?: NetworkFence;
  /** The addresses for the pods, where they differ from `endpoints`. */
  readonly podEndpoints?: Endpoint[];
  readonly routing?: RoutingStatus;
  /** Present when the instance has a flag that its status does not list as the present one. */
  readonly issuedFlags?: IssuedFlag[];
  readonly newRestart?: NewRestart;
}

/** One run of the steps over one instance, with the results of the steps so far. */
export interface ReconcileContext extends StepResult {
  /** The instance as the cache has it. */
  readonly stored: ChallengeInstance;
  /** The same instance, with the status that already follows from its spec and the clock. */
  readonly instance: ChallengeInstance & { readonly status: InstanceStatus };
  readonly now: number;
}

/** One part of reconciling a live instance. A step may write children, and never writes the instance's status. */
export interface Step {
  run(context: ReconcileContext): StepResult | Promise<StepResult>;
}

export function workloadInputsOf({ inputs }: ReconcileContext): WorkloadInputs {
  if (!inputs) throw new Error('This step must come after the RevisionStep.');
  return inputs;
}
