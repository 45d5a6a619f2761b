import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance, ConditionUpdate, Endpoint } from '@kimo/crd';
import { formatDuration } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { exposedPortsOf } from '../build/exposed-ports';
import { resetLabelOf, type WorkloadInputs } from '../build/workload-inputs';
import { InstanceControllerConfig } from '../instance-controller.config';
import { probeEndpoint, type ProbeTarget } from './probe-endpoint';
import { retryUntilSuccess } from './retry-until-success';

interface Probe {
  readonly reset: string;
  result?: ConditionUpdate;
}

const REACHABLE = 'Reachable';

/**
 * A ready pod is not reachable until kube-proxy or the ingress controller has caught up, so the public addresses are probed.
 * Probes run in the background, and so occupy no worker of the reconciler.
 */
@Injectable()
export class EndpointProber {
  onProbeFinished: (instanceName: string) => void = () => undefined;
  private readonly probesByUid = new Map<string, Probe>();
  private runningProbes = 0;

  constructor(
    instances: InstanceCache,
    private readonly config: InstanceControllerConfig,
    private readonly clock: Clock,
  ) {
    instances.all.onChange((instance, { deleted }) => deleted && this.forgetProbe(instance));
  }

  /** Returns the Reachable condition, or nothing while the probe is under way. */
  getOrStartProbe(inputs: WorkloadInputs, endpoints: readonly Endpoint[]): ConditionUpdate | undefined {
    const { instance } = inputs;
    const targets =
      this.config.probeTimeoutMs > 0 ? endpoints.flatMap((each) => this.targetOf(each, inputs) ?? []) : [];
    if (targets.length === 0) return { type: REACHABLE, isTrue: true, reason: 'NotProbed' };
    const known = this.probesByUid.get(instance.metadata.uid);
    if (known?.reset === resetLabelOf(instance)) return known.result;
    const probe: Probe = { reset: resetLabelOf(instance) };
    this.probesByUid.set(instance.metadata.uid, probe);
    void this.probeAll(targets).then((result) => {
      probe.result = result;
      this.onProbeFinished(instance.metadata.name);
    });
    return undefined;
  }

  forgetProbe({ metadata }: ChallengeInstance): void {
    this.probesByUid.delete(metadata.uid);
  }

  private targetOf(endpoint: Endpoint, inputs: WorkloadInputs): ProbeTarget | undefined {
    const { routing, probeHost } = this.config;
    const { name, protocol, host, port } = endpoint;
    const { readiness, ports } =
      inputs.revisionSpec.containers.find((container) => container.ports.some((each) => each.name === name)) ?? {};
    if (protocol === 'udp' || !readiness || readiness.type === 'none') return undefined;
    const isReadinessPort = ports?.some((each) => each.name === name && each.containerPort === readiness.port);
    const access = exposedPortsOf(inputs, routing.exposure.name).find((each) => each.name === name)?.access;
    if (access === 'internal') return undefined;
    const target =
      access === 'routed'
        ? routing.exposure.routedProbeTarget(endpoint, isReadinessPort ? readiness.path : '/', routing)
        : { address: host, port };
    return target && { ...target, address: probeHost ?? target.address };
  }

  private async probeAll(targets: readonly ProbeTarget[]): Promise<ConditionUpdate> {
    const { probeTimeoutMs } = this.config;
    const deadline = this.clock.now() + probeTimeoutMs;
    const hasTimeLeft = (): boolean => this.clock.now() < deadline;
    // A single start is probed often. The pause grows with the number of starts that share the processor.
    const pauseMs = (): number => Math.min(200, 10 + 10 * this.runningProbes);
    // A node rate-limits its refusals and silently drops other connections, so a NodePort probe does not wait for the
    // previous one. An ingress controller always replies, so its probes run one at a time.
    const probe = (target: ProbeTarget): Promise<boolean> =>
      retryUntilSuccess(() => probeEndpoint(target), { hasTimeLeft, pauseMs, overlap: !target.routed });
    this.runningProbes++;
    const answered = await Promise.all(targets.map(probe));
    this.runningProbes--;
    const silent = targets.find((_, index) => !answered[index]);
    if (!silent) return { type: REACHABLE, isTrue: true, reason: 'Answered' };
    const message = `${silent.address}:${silent.port} gave KIMO no answer within ${formatDuration(probeTimeoutMs)}.`;
    return { type: REACHABLE, isTrue: false, reason: 'NoAnswer', message };
  }
}
