import { type Cluster, ensurePrograms, run } from '@kimo/cluster';
import type { ContainerSpec } from '@kimo/crd';
import type { Login } from '../real-software/ssh';
import { importImage, pathOfProgram } from '../workloads/import-image';

const IMAGE = 'kimo.local/ssh:dev';

/** Gives the nodes an image of the machine's Dropbear, which serves `login` on port 2222 without being root. */
export async function sshServer(cluster: Cluster, dir: string, { user, password }: Login): Promise<ContainerSpec> {
  const [dropbear, keygen, busybox] = [
    await pathOfProgram('dropbear'),
    await pathOfProgram('dropbearkey'),
    await pathOfProgram('busybox'),
  ];
  const libraries = (await run(['ldd', dropbear])).match(/\/\S+/g) ?? [];
  await importImage(cluster, dir, IMAGE, [
    `--transform=s,^${busybox.slice(1)}$,bin/sh,`,
    dropbear,
    keygen,
    busybox,
    ...libraries,
  ]);
  const hash = await run(['openssl', 'passwd', '-6', password], { env: { PATH: await ensurePrograms(['openssl']) } });
  return {
    image: IMAGE,
    command: ['/bin/sh', '-c', `${keygen} -t ed25519 -f /tmp/key && exec ${dropbear} -F -E -r /tmp/key -p 2222`],
    files: [{ path: '/etc/passwd', content: `${user}:${hash.trim()}:1000:1000::/tmp:/bin/sh\n` }],
  };
}
