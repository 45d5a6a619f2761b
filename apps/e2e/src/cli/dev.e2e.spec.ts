import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { InstanceView } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import type { Settings } from '@kimo/stack';
import { eventually, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { BASE_IMAGE, useChallengeFolders, webChallenge } from './challenge-folders';
import { kimo, settingsOf } from './kimo-command';

interface Outcome {
  template: ChallengeTemplate;
  instance: InstanceView;
}

const world = useKimo({ env: { ...LONG_PROBE_TIMEOUT, KIMO_ALLOWED_EXCEPTIONS: 'docker' } });
const folders = useChallengeFolders();
const shell = (): Settings => ({ ...settingsOf(world), ...folders.builderSettings() });
const pageAt = async (url = ''): Promise<string> => (await fetch(url, { headers: { connection: 'close' } })).text();

describe('kimo image', () => {
  async function expectToRun(name: string, image: string): Promise<void> {
    const command = ['httpd', '-f', '-p', '8080'];
    await world.template(name, { container: { image, command } });
    expect(await world.as({ team: name }).start(name)).toMatchObject({ phase: 'Running' });
  }

  it("loads a builder's image under the names that a template may give it", async () => {
    const { json } = await kimo(`image load ${BASE_IMAGE} --json`, shell());
    expect(json).toEqual({ loaded: [BASE_IMAGE, 'docker.io/library/test-base:1'] });
    await expectToRun('short-name', 'test-base:1');
    expect((await kimo('image list', shell())).stdout).toMatch(/^localhost\/test-base:1 +[0-9a-f]{12} +[\d.]+ MiB$/m);
  });

  it('loads OCI, docker save and gzipped archives, and warns of the tag latest', async () => {
    const [oci, docker] = [join(folders.dir, 'oci.tar'), join(folders.dir, 'docker.tar')];
    await folders.buildah('push', BASE_IMAGE, `oci-archive:${oci}:from-oci:1`);
    const id = await folders.buildah('images', '--quiet', BASE_IMAGE);
    await folders.buildah('push', id.trim(), `docker-archive:${docker}:team/from-docker`);
    writeFileSync(`${docker}.gz`, gzipSync(readFileSync(docker)));
    const { json, stderr } = await kimo(`image load ${oci} ${docker}.gz --json`, shell());
    expect(json).toEqual({ loaded: ['docker.io/library/from-oci:1', 'docker.io/team/from-docker:latest'] });
    expect(stderr).toContain('imagePullPolicy: IfNotPresent');
    await expectToRun('from-oci', 'from-oci:1');
  });

  it('asks for a name if the archive has none, and refuses what is no archive', async () => {
    const nameless = join(folders.dir, 'nameless.tar');
    await folders.buildah('push', BASE_IMAGE, `oci-archive:${nameless}`);
    expect(await kimo(`image load ${nameless}`, shell())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--name'),
    });
    expect((await kimo(`image load ${nameless} --name named:2`, shell())).stdout).toBe(
      'Loaded docker.io/library/named:2\n',
    );
    expect(await kimo('image load README.md', shell())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not an OCI'),
    });
  });
});

describe('kimo dev', () => {
  it('runs a folder, corrects a guessed protocol, and leaves an unchanged challenge alone', async () => {
    const folder = folders.write('odd-port', {
      // Nothing here tells the import that this is a web server.
      Dockerfile: `FROM ${BASE_IMAGE}\nCOPY answer /\nEXPOSE 31337\nCMD ["nc", "-ll", "-p", "31337", "-e", "sh", "/answer"]\n`,
      answer: "while read -r line && [ ${#line} -gt 1 ]; do :; done; printf 'HTTP/1.0 200 OK\\r\\n\\r\\nhello'",
    });
    const first = await kimo<Outcome>(`dev ${folder} --once --json`, shell());
    expect(first).toMatchObject({
      code: 0,
      json: { instance: { phase: 'Running', endpoints: [{ protocol: 'http' }] } },
    });
    expect(await pageAt(first.json.instance.endpoints[0]?.url)).toBe('hello');
    expect(first.stderr).toContain('KIMO_ALLOWED_EXCEPTIONS: docker');
    expect(first.stderr).not.toContain('todo');

    const [, lines = ''] = /Add this to kimo\.yaml:\n\n(.*?\n)\n/s.exec(first.stderr) ?? [];
    expect(lines).toContain('protocol: http');
    folders.write('odd-port', { 'kimo.yaml': lines });
    const second = await kimo<Outcome>(`dev ${folder} --once --json`, shell());
    expect(second.stderr).not.toContain('Add this to kimo.yaml');
    expect(second.json).toEqual(first.json);
  });

  it('follows the log, rebuilds on a change at the same address, and survives a broken edit', async () => {
    const files = webChallenge('one');
    const Dockerfile = files.Dockerfile?.replace('trap', 'echo serving $(cat /www/index.html); trap') ?? '';
    const dev = kimo(`dev ${folders.write('watched', { ...files, Dockerfile })}`, shell());
    try {
      const url = await until(() => /http:\/\/198\S+/.exec(dev.output())?.[0]);
      await until(() => dev.output().includes('serving one'));

      folders.write('watched', {
        Dockerfile: `FROM ${BASE_IMAGE}\nRUN echo no compiler for ctf{secret-text}; exit 3\n`,
      });
      await until(() => dev.output().includes('  no compiler for [flag]'));
      expect(await pageAt(url)).toBe('one');

      folders.write('watched', { Dockerfile, 'www/index.html': 'two' });
      await until(() => dev.output().includes('serving two'));
      await eventually(async () => expect(await pageAt(url)).toBe('two'));
    } finally {
      dev.interrupt();
    }
    expect(await dev).toMatchObject({ code: 0, stderr: expect.not.stringContaining('secret-text') });
    await eventually(async () =>
      expect((await world.instances.list()).map(({ spec }) => spec.templateRef)).not.toContain('watched'),
    );
  });

  it('prints the exit code and the last lines of a crash', async () => {
    const Dockerfile = `FROM ${BASE_IMAGE}\nEXPOSE 8080\nCMD ["sh", "-c", "echo config is missing; exit 7"]\n`;
    const { code, stderr, json } = await kimo<Outcome>(
      `dev ${folders.write('crashes', { Dockerfile })} --once --json`,
      shell(),
    );
    expect({ code, phase: json.instance.phase }).toEqual({ code: 1, phase: 'Failed' });
    expect(stderr).toMatch(/is Failed.*\b7\b.*\n {2}config is missing/s);
  });

  it('loads a ready-made image from the builder, and says how to allow a missing exception', async () => {
    await folders.buildah('tag', BASE_IMAGE, 'docker.io/library/ready-made:latest');
    const service = 'services:\n  app:\n    image: ready-made\n    command: httpd -f -p 80\n    ports: ["80"]\n';
    const folder = folders.write('ready-made', { 'compose.yaml': service });
    expect(await kimo(`dev ${folder} --once`, shell())).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('http://'),
    });

    folders.write('ready-made', { 'compose.yaml': `${service}    privileged: true\n` });
    expect(await kimo(`dev ${folder} --once`, shell())).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('KIMO_ALLOWED_EXCEPTIONS=docker,privileged npm start'),
    });
  });

  it('says what to install when there is no builder', async () => {
    const folder = folders.write('unbuilt', webChallenge('hello'));
    const { code, stderr } = await kimo(`dev ${folder} --once`, { ...shell(), PATH: folder });
    expect(code).toBe(2);
    expect(stderr).toContain('Install Docker, Podman or Buildah');
  });

  it('refuses any cluster but the embedded one', async () => {
    const folder = folders.write('refused', webChallenge('hello'));
    for (const other of [{ KIMO_NODE_DIR: '' }, { KUBECONFIG: join(folder, 'event-kubeconfig') }]) {
      expect(await kimo(`dev ${folder} --once --json`, { ...shell(), ...other })).toMatchObject({
        code: 2,
        json: { error: { code: 'not_embedded' } },
      });
    }
    expect(await world.templates.get('refused')).toBeUndefined();
  });
});
