import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DEMO_IMAGE, packageRoot } from '@kimo/cluster';
import type { Settings } from '@kimo/stack';
import type { World } from '@kimo/testing';

export interface Finished<T> {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** The output, if it was asked for with --json. */
  readonly json: T;
}

export interface DoctorReport {
  healthy: boolean;
  checks: { name: string; status: string; message: string }[];
}

/** Runs the built command with these settings and no others. The arguments are split at spaces. */
export function kimo<T = unknown>(
  line: string,
  env: Settings = {},
  input = '',
): Promise<Finished<T>> & { interrupt(): void } {
  const args = line.split(' ');
  const child = spawn(process.execPath, [join(packageRoot(), 'dist/cli/main.mjs'), ...args], {
    env,
    cwd: packageRoot(),
  });
  child.stdin.on('error', () => undefined).end(input);
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr]) => ({
      code: child.exitCode,
      stdout,
      stderr,
      json: (args.includes('--json') && stdout ? JSON.parse(stdout) : undefined) as T,
    }),
  );
  return Object.assign(finished, { interrupt: () => void child.kill('SIGINT') });
}

/** What an organiser has in their shell. */
export function settingsOf({ stack, cluster }: World): Settings {
  return {
    KIMO_URL: stack.gatewayUrl(),
    KIMO_ADMIN_TOKEN: stack.secrets.adminToken,
    KIMO_JWT_SECRET: stack.secrets.jwtSecret,
    KIMO_NAMESPACE: stack.namespace,
    KIMO_DOCTOR_IMAGE: DEMO_IMAGE,
    KUBECONFIG: cluster.kubeconfig,
  };
}

export function statusesOf({ checks }: DoctorReport): Record<string, string> {
  return Object.fromEntries(checks.map(({ name, status }) => [name, status]));
}
