import { copyFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensurePrograms, packageRoot, run } from '@kimo/cluster';

const NODE_IMAGE = 'kimo.local/node';

/**
 * Pushes these images to the registry: `kimo:1` and `kimo:2` with every service, `set-controller:1` with that service
 * alone, and `nats:1`. The base holds this machine's Node.js, and dist/ stands in for the Dockerfile's build stage.
 */
export async function pushImages(dir: string, registry: string): Promise<void> {
  const env = { PATH: await ensurePrograms(['buildah', 'nats-server', 'unshare']), TMPDIR: dir, HOME: dir };
  const storage = ['--root', join(dir, 'storage'), '--runroot', join(dir, 'run'), '--storage-driver', 'overlay'];
  // Buildah's mounts stay in a mount namespace of their own.
  const buildah = (...args: string[]): Promise<string> =>
    run(['unshare', '--mount', 'buildah', ...storage, ...args], { env });
  const build = (image: string, ...args: string[]): Promise<string> =>
    buildah('build', '--pull-never', '--tag', image, ...args);

  async function imageOfProgram(image: string, name: string, program: string): Promise<void> {
    const context = join(dir, name);
    const libraries = (await run(['ldd', program], { env }).catch(() => '')).match(/(?<=\s)\/\S+/g) ?? [];
    for (const [from, to] of [
      [program, `/usr/local/bin/${name}`] as const,
      ...libraries.map((it) => [it, it] as const),
    ]) {
      mkdirSync(dirname(join(context, 'root', to)), { recursive: true });
      copyFileSync(from, join(context, 'root', to));
    }
    writeFileSync(join(context, 'Dockerfile'), 'FROM scratch\nCOPY root /\nENV PATH=/usr/local/bin\n');
    await build(image, context);
  }

  mkdirSync(dir, { recursive: true });
  await imageOfProgram(NODE_IMAGE, 'node', process.execPath);
  await imageOfProgram('nats:1', 'nats-server', (await run(['sh', '-c', 'command -v nats-server'], { env })).trim());
  cpSync(join(packageRoot(), 'dist'), join(dir, 'built/src/dist'), { recursive: true });
  const common = ['--build-arg', `BASE=${NODE_IMAGE}`, '--build-context', `build=${join(dir, 'built')}`];
  await build('kimo:1', '--tag', 'kimo:2', ...common, packageRoot());
  await build('set-controller:1', ...common, '--build-arg', 'SERVICE=set-controller', packageRoot());
  for (const image of ['kimo:1', 'kimo:2', 'set-controller:1', 'nats:1'])
    await buildah('push', '--quiet', '--tls-verify=false', `localhost/${image}`, `docker://${registry}/${image}`);
}
