import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { DEMO_IMAGE, packageRoot } from '@kimo/cluster';
import type { Settings } from '@kimo/stack';
import type { World } from '@kimo/testing';

export interface CommandResult<T> {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** The parsed output, if the command was run with --json. */
  readonly json: T;
}

export interface DoctorReport {
  healthy: boolean;
  checks: { name: string; status: string; message: string }[];
}

/** Runs the built command with these settings and no others. A line of arguments is split at spaces. */
export function kimo<T = unknown>(
  line: string | readonly string[],
  env: Settings = {},
  input = '',
): Promise<CommandResult<T>> & { interrupt(): void; output(): string } {
  const args = typeof line === 'string' ? line.split(' ') : line;
  const child = spawn(process.execPath, [join(packageRoot(), 'dist/cli/main.mjs'), ...args], {
    env,
    cwd: packageRoot(),
  });
  child.stdin.on('error', () => undefined).end(input);
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const finished = once(child, 'close').then(() => ({
    code: child.exitCode,
    stdout,
    stderr,
    json: (args.includes('--json') && stdout ? JSON.parse(stdout) : undefined) as T,
  }));
  return Object.assign(finished, { interrupt: () => void child.kill('SIGINT'), output: () => stdout + stderr });
}

/**
 * The variables that an organiser has in their shell. With real nodes they also point `kimo dev` and `kimo image`
 * there.
 */
export function settingsOf({ stack, cluster }: World): Settings {
  return {
    KIMO_URL: stack.gatewayUrl(),
    KIMO_ADMIN_TOKEN: stack.secrets.adminToken,
    KIMO_JWT_SECRET: stack.secrets.jwtSecret,
    KIMO_NAMESPACE: stack.namespace,
    KIMO_DOCTOR_IMAGE: DEMO_IMAGE,
    KIMO_NODE_DIR: cluster.nodeDir,
    KUBECONFIG: cluster.kubeconfig,
    // Without HOME, kubectl would keep its cache in the checkout.
    KUBECACHEDIR: join(stack.dir, 'kubectl-cache'),
  };
}

export function statusesOf({ checks }: DoctorReport): Record<string, string> {
  return Object.fromEntries(checks.map(({ name, status }) => [name, status]));
}
