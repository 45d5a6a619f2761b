// Settings that more than one service reads, so that each has one default.
import { isIP } from 'node:net';
import {
  DEFAULT_HELPER_IMAGE,
  EXCEPTION_HINT,
  EXCEPTION_PATTERN,
  type Exposure,
  EXPOSURES,
  IMAGE_NAME,
} from '@kimo/domain';
import type { EnvReader } from './env-reader';

export function exposureSetting(env: EnvReader): Exposure {
  return env.choice('KIMO_EXPOSURE', EXPOSURES) ?? 'nodeport';
}

export function allowedExceptionsSetting(env: EnvReader): string[] {
  return env.list('KIMO_ALLOWED_EXCEPTIONS', (name) => EXCEPTION_PATTERN.test(name), EXCEPTION_HINT);
}

/** The router's or the ingress controller's IP address, for pods that have no DNS to look it up. */
export function ingressAddressSetting(env: EnvReader): string | undefined {
  return env.checked('KIMO_INGRESS_ADDRESS', { accepts: (text) => isIP(text) !== 0, expected: 'an IP address' });
}

export type PublicPorts = Readonly<Record<'http' | 'https' | 'tls' | 'tcp', number>>;

/** Where players connect to the router or the ingress controller. Only the router has the `tcp` port. */
export function publicPortsSetting(env: EnvReader): PublicPorts {
  const https = env.port('KIMO_HTTPS_PORT') ?? 443;
  const tls = env.port('KIMO_TLS_PORT') ?? https;
  return {
    http: env.port('KIMO_HTTP_PORT') ?? 80,
    https,
    tls: exposureSetting(env) === 'router' ? https : tls,
    tcp: env.port('KIMO_TCP_PORT') ?? 1337,
  };
}

/** An image with a statically linked /bin/busybox. */
export function helperImageSetting(env: EnvReader): string {
  return env.checked('KIMO_HELPER_IMAGE', IMAGE_NAME) ?? DEFAULT_HELPER_IMAGE;
}

export function maxInstancesPerTeamSetting(env: EnvReader): number {
  return env.integer('KIMO_MAX_INSTANCES_PER_TEAM', 1, 500) ?? 3;
}
