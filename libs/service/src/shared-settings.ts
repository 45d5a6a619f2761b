// Settings that more than one service reads, so that each has one default.
import { type Exposure, EXPOSURES } from '@kimo/api';
import { type Env, SettingError } from './env';

export function exposureSetting(env: Env): Exposure {
  return env.choice('KIMO_EXPOSURE', EXPOSURES) ?? 'nodeport';
}

export function eventRetentionSetting(env: Env): number {
  const retention = env.duration('KIMO_EVENT_RETENTION') ?? 7 * 24 * 3_600_000;
  if (retention < 600_000) throw new SettingError('KIMO_EVENT_RETENTION', 'must be at least 10m');
  return retention;
}
