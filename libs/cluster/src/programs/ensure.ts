import { delimiter, resolve } from 'node:path';
import { tryLock } from '../process/lock';
import { run } from '../process/run';
import { waitFor } from '../process/wait';
import { addToCache, cacheDir, cachedBin, isCached } from './cache';
import { PACKAGES, type Package, type Program } from './packages';
import { installDebian, unpackDebian } from './debian';
import { downloadRelease } from './release';
import { chooseInstallMethod } from './install-method';
import { isUsable, which } from './search';

export type ProgressListener = (line: string) => void;

const INSTALL_LOCK_TIMEOUT_MS = 30 * 60_000;

async function install(pkg: Package, onProgress: ProgressListener, env: NodeJS.ProcessEnv): Promise<void> {
  const cache = cacheDir(env);
  const find = (program: string): string | undefined => which(program, env.PATH ?? '');
  const method = chooseInstallMethod(pkg, {
    apt: find('apt-get') !== undefined,
    root: process.getuid?.() === 0,
    conda: find('micromamba') ?? find('mamba') ?? find('conda'),
  });
  switch (method.by) {
    case 'unpack':
      for (const library of pkg.libraries ?? []) {
        onProgress(`Installing the system package ${library} with apt-get`);
        await installDebian(library, env);
      }
      onProgress(`Unpacking the system package ${method.name} into ${cache}`);
      return addToCache(cache, pkg, (tree) => unpackDebian(method.name, tree, env));
    case 'apt':
      onProgress(`Installing the system package ${method.name} with apt-get`);
      return installDebian(method.name, env);
    case 'conda':
      onProgress(`Installing ${method.name} from conda-forge into ${cache}`);
      return addToCache(cache, pkg, async (tree) => {
        const channel = ['--override-channels', '--channel', 'conda-forge'];
        await run([method.tool, 'create', '--yes', '--quiet', '--prefix', tree, ...channel, method.name], { env });
      });
    case 'release':
      onProgress(`Downloading ${pkg.name} from the official release into ${cache}`);
      return addToCache(cache, pkg, (tree) => downloadRelease(pkg.programs, tree, env));
    case 'user':
      throw new Error(method.advice);
  }
}

/**
 * Finds or installs the programs, and returns a PATH that holds them all. Each install is announced first. Programs in
 * the directory KIMO_PROGRAMS_DIR come before all others, so that the tests can run on another release.
 */
export async function ensurePrograms(
  names: readonly Program[],
  onProgress: ProgressListener = () => undefined,
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  const cache = cacheDir(env);
  const wanted = new Set<string>(names);
  const packages = PACKAGES.filter(({ programs }) => programs.some((name) => wanted.has(name))) as Package[];
  const unknown = names.find((name) => !packages.some(({ programs }) => programs.includes(name)));
  if (unknown) throw new Error(`${unknown} is not in the catalogue of programs.`);

  const overrides = env.KIMO_PROGRAMS_DIR ? [resolve(env.KIMO_PROGRAMS_DIR)] : [];
  // Debian keeps several of these in sbin, which is not on an ordinary user's PATH.
  const dirs = [
    ...overrides,
    ...(env.PATH ?? '').split(delimiter),
    '/usr/sbin',
    '/sbin',
    ...packages.flatMap((s) => s.extraDirs ?? []),
  ];
  const systemPath = [...new Set(dirs.filter(Boolean))].join(delimiter);
  async function isPresent(pkg: Package): Promise<boolean> {
    if (isCached(cache, pkg)) return true;
    const needed = pkg.programs.filter((name) => wanted.has(name));
    return (await Promise.all(needed.map((name) => isUsable(name, pkg, systemPath)))).every(Boolean);
  }

  for (const pkg of packages) {
    if (await isPresent(pkg)) continue;
    const release = await waitFor('another install', () => tryLock(`install ${cache}`), {
      timeoutMs: INSTALL_LOCK_TIMEOUT_MS,
    });
    try {
      if (!(await isPresent(pkg))) await install(pkg, onProgress, { ...env, PATH: systemPath });
    } finally {
      await release();
    }
  }
  const cached = packages.filter((pkg) => isCached(cache, pkg)).map((pkg) => cachedBin(cache, pkg));
  return [...overrides, ...cached, systemPath].join(delimiter);
}
