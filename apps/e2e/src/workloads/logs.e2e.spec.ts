import { LogTailStore } from '@kimo/bus';
import type { ContainerLog } from '@kimo/contracts';
import { connectToBus, eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { kimo as cli, settingsOf } from '../cli/kimo-command';
import { instanceSelector, scriptContainer } from './containers';

const kimo = useKimo();

const SERVE = 'httpd -f -p 8080 -h /www';

async function start(template: string, script: string, spec: TemplateOverrides = {}): Promise<string> {
  const container = scriptContainer(`${script}; ${SERVE}`, { flag: { env: 'FLAG' } });
  await kimo.template(template, { flagMode: 'perInstance', flagSecretRef: { name: 'flag' }, container, ...spec });
  return (await kimo.as({ team: template }).start(template)).name;
}

async function logsOf(name: string, query = ''): Promise<ContainerLog[]> {
  return (await kimo.admin.get<{ items: ContainerLog[] }>(`/admin/instances/${name}/logs${query}`)).body.items;
}

const waitUntilGone = (name: string): Promise<void> =>
  eventually(async () => expect(await kimo.leftovers(name)).toEqual([]));

beforeAll(() => kimo.secret('flag', 'ctf{never-in-a-log}'));

describe('the logs of an instance', () => {
  it.concurrent('end with the newest bytes, even of a line that is longer than one read', async () => {
    const name = await start('noisy', 'echo oldest; head -c 900000 /dev/zero | tr "\\0" x; echo newest');
    await eventually(async () => expect((await logsOf(name))[0]?.text.slice(-9)).toBe('xxnewest\n'));
    expect((await logsOf(name))[0]?.text.length).toBeLessThanOrEqual(32_768);
  });

  it.concurrent('outlive a stop, for each container and with the flag masked', async () => {
    const companions = [{ ...scriptContainer('echo db is up; sleep 600'), name: 'db' }];
    const name = await start('stopped', 'echo "leaked $FLAG"', { companions });
    await kimo.admin.delete(`/instances/${name}`);
    await waitUntilGone(name);
    expect(await logsOf(name, '?container=db')).toEqual([{ container: 'db', text: 'db is up\n' }]);
    for (const flags of ['', ' --follow']) {
      const { code, stdout } = await cli(`instances logs ${name}${flags}`, settingsOf(kimo));
      expect([code, stdout.trim().split('\n').sort()]).toEqual([0, ['[db] db is up', '[main] leaked [flag]']]);
    }
  });

  it.concurrent('outlive an expiry, with the run before a restart', async () => {
    const name = await start(
      'expired',
      '[ -e /tmp/ran ] || { touch /tmp/ran; echo first run; kill $$$$; exit; }; echo second run',
      { ttl: '5s' },
    );
    await waitUntilGone(name);
    expect(await logsOf(name)).toEqual([{ container: 'main', text: 'second run\n' }]);
    expect(await logsOf(name, '?previous=true')).toEqual([{ container: 'main', text: 'first run\n' }]);
  });

  it.concurrent('are a 404 for a name that never existed', async () => {
    expect((await kimo.admin.get('/admin/instances/no.such%20*/logs')).status).toBe(404);
  });
});

describe('while NATS is down', () => {
  it('the pods of an instance that ends are deleted, and its logs are stored afterwards', async () => {
    const name = await start('outage', 'echo last words');
    await kimo.stack.nats.kill();
    await kimo.kubectl(['delete', 'challengeinstance', name, '--wait=false']);
    await until(async () => (await kimo.pods.list(instanceSelector(name))).length === 0);
    await kimo.stack.nats.start();
    await waitUntilGone(name);
    // The controller stores the tail in the background, and its shutdown waits only briefly for that.
    const bus = connectToBus(kimo.stack, 'instance-controller');
    const isStored = async (): Promise<boolean> =>
      bus.isConnected && (await new LogTailStore(bus).get(name)) !== undefined;
    await until(isStored).finally(() => bus.onApplicationShutdown());
    // The restart shows that the tail is in JetStream, and not only in the controller's memory.
    await kimo.stack.replica('instance-controller').restart();
    await eventually(async () => expect(await logsOf(name)).toEqual([{ container: 'main', text: 'last words\n' }]));
  });
});
