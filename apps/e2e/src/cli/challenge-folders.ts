import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensurePrograms, run } from '@kimo/cluster';
import type { Settings } from '@kimo/stack';
import { scratchDir } from '@kimo/testing';

export type Files = Readonly<Record<string, string>>;

/** A local image of BusyBox. Tests reach no public registry. */
export const BASE_IMAGE = 'localhost/test-base:1';

/** A challenge that serves its `www` folder. */
export function webChallenge(page: string): Files {
  const serve = `trap 'exit 0' TERM; httpd -f -p 8080 -h /www & wait`;
  return {
    Dockerfile: `FROM ${BASE_IMAGE}\nCOPY www /www\nEXPOSE 8080\nCMD ["sh", "-c", "${serve}"]\n`,
    'www/index.html': page,
  };
}

/** A challenge that serves its flag, with a solver that fetches it. */
export function solvableChallenge(flag: string): Files {
  const files = webChallenge('hello');
  return {
    ...files,
    Dockerfile: `${files.Dockerfile}COPY flag.txt /www/flag\n`,
    'flag.txt': flag,
    'kimo.yaml': 'check: {image: ./solver}\n',
    '.dockerignore': 'solver\n',
    'solver/Dockerfile': `FROM ${BASE_IMAGE}\nCOPY solve.sh /\nCMD ["sh", "/solve.sh"]\n`,
    'solver/solve.sh': 'wget -qO- "$KIMO_ENDPOINT_HTTP_URL/flag"',
  };
}

/** A scratch folder for challenges, with a Buildah image store of its own. */
export class ChallengeFolders {
  readonly dir = scratchDir();
  private path = '';

  /** Writes files, and gives the path of their folder. */
  write(folder: string, files: Files): string {
    for (const [name, text] of Object.entries(files)) {
      const file = join(this.dir, folder, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
    return join(this.dir, folder);
  }

  /** The environment of a machine whose builder has the image store `store`, and whose Docker has no engine. */
  builderSettings(store = 'store', insecureRegistry?: string): Settings {
    const home = join(this.dir, store);
    this.write(store, {
      'storage.conf': `[storage]\ndriver = "vfs"\ngraphroot = "${home}/graph"\nrunroot = "${home}/run"\n`,
      'registries.conf': [
        '[[registry]]\nlocation = "docker.io"\nblocked = true\n',
        insecureRegistry ? `[[registry]]\nlocation = "${insecureRegistry}"\ninsecure = true\n` : '',
      ].join(''),
    });
    return {
      PATH: this.path,
      HOME: home,
      DOCKER_HOST: `unix://${home}/no-engine.sock`,
      BUILDAH_ISOLATION: 'chroot',
      CONTAINERS_STORAGE_CONF: join(home, 'storage.conf'),
      CONTAINERS_REGISTRIES_CONF: join(home, 'registries.conf'),
    };
  }

  buildah(...args: string[]): Promise<string> {
    return run(['buildah', ...args], { env: this.builderSettings() });
  }

  async setUp(): Promise<void> {
    this.path = await ensurePrograms(['buildah', 'busybox']);
    const install = 'RUN ["/bin/busybox", "--install", "-s", "/bin"]';
    const context = this.write('base', { Dockerfile: `FROM scratch\nCOPY busybox /bin/\n${install}\nENV PATH=/bin\n` });
    const busybox = await run(['/bin/sh', '-c', 'command -v busybox'], { env: { PATH: this.path } });
    copyFileSync(busybox.trim(), join(context, 'busybox'));
    await this.buildah('build', `--tag=${BASE_IMAGE}`, context);
  }
}

export function useChallengeFolders(): ChallengeFolders {
  const folders = new ChallengeFolders();
  beforeAll(() => folders.setUp());
  afterAll(() => rmSync(folders.dir, { recursive: true, force: true }));
  return folders;
}
