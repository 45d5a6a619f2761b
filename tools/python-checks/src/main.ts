// Runs ruff (`lint`) or mypy (`typecheck`) on the CTFd plugin, and installs them first if they are missing.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ensurePrograms, packageRoot, type Program } from '@kimo/cluster';

const CHECKS: Readonly<Record<string, readonly (readonly [Program, ...string[]])[]>> = {
  lint: [
    ['ruff', 'check'],
    ['ruff', 'format', '--check'],
  ],
  typecheck: [['mypy']],
};

async function main(name = ''): Promise<void> {
  const commands = CHECKS[name];
  if (!commands) throw new Error(`Name one of these checks: ${Object.keys(CHECKS).join(', ')}.`);
  for (const [program, ...args] of commands) {
    const env = { ...process.env, PATH: await ensurePrograms([program], console.error) };
    const { status } = spawnSync(program, args, {
      cwd: join(packageRoot(), 'apps/ctfd-plugin'),
      env,
      stdio: 'inherit',
    });
    if (status !== 0) process.exitCode = 1;
  }
}

void main(process.argv[2]);
