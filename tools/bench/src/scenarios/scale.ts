import type { Bench } from '../bench';
import type { Row } from '../report';
import { expiry } from './expiry';
import { growTo, slowdown, type Speeds, speeds } from './growth';
import { peaks, restarts } from './restart';

// Each second, of 5,000 instances that live for 30 minutes.
const STEADY_EXPIRIES = 3;

export interface SmallScale {
  readonly speeds: Speeds;
  readonly peaks: Readonly<Record<string, number>>;
}

export async function atSmallScale(bench: Bench): Promise<SmallScale> {
  return { speeds: await speeds(bench), peaks: peaks(bench) };
}

export async function* atLargeScale(bench: Bench, small: SmallScale): AsyncGenerator<Row> {
  const { rig, options } = bench;
  const growth = await growTo(bench, options.large);
  rig.say('  starts and reads');
  const large = await speeds(bench);
  yield* slowdown(small.speeds, large);
  // A restart begins a new count, and loading the caches has a peak of its own.
  const before = peaks(bench);
  rig.say('  restarts');
  yield* await restarts(bench);
  rig.say('  expiry');
  for (const perSecond of [STEADY_EXPIRIES, options.expiryRate]) yield* await expiry(bench, perSecond);
  const after = peaks(bench);
  for (const [service, peak] of Object.entries(before)) {
    const kimo = Math.max(peak, after[service] ?? 0);
    yield {
      measure: `Peak memory at ${large.live} live, ${service}`,
      nodes: 'simulated',
      unit: 'MiB',
      kimo,
      baseline: { value: small.peaks[service] ?? 0, of: `at ${small.speeds.live}` },
      target: { text: 'under 350 MiB', met: kimo < 350 },
      detail: {
        beforeRestart: peak,
        afterRestart: after[service],
        ...(service === 'instance-controller' && { growth }),
      },
    };
  }
}
