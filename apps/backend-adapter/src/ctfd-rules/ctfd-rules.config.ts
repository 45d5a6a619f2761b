import type { EnvReader } from '@kimo/service';

/** How the adapter asks CTFd about the event as a whole. */
export interface CtfdRulesConfig {
  readonly url: URL;
  /** Without it, CTFd tells only when the event starts and ends. */
  readonly adminToken?: string;
}

/** Undefined for any other backend, whose teams are not CTFd's. */
export function readCtfdRulesConfig(env: EnvReader, backend: string): CtfdRulesConfig | undefined {
  const url = backend === 'ctfd' ? env.url('KIMO_CTFD_URL') : undefined;
  return url && { url, adminToken: env.secret('KIMO_CTFD_ADMIN_TOKEN') };
}
