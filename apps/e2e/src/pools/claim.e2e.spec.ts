import { LABELS } from '@kimo/domain';
import { until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { PoolDriver } from './pool-driver';

const kimo = useKimo({ env: LONG_PROBE_TIMEOUT });
const pools = new PoolDriver(kimo);

it('a claim answers on the first connection with a flag of its own, and changes nothing of the workload', async () => {
  await kimo.secret('flag', 'ctf{warm}');
  await kimo.template('web', {
    pool: { size: 2 },
    flagMode: 'perInstance',
    flagSecretRef: { name: 'flag' },
    container: { flag: { file: '/www/flag.txt' } },
  });
  const spares = await pools.waitUntilFull('web', 2);
  const workload = (): Promise<string> =>
    kimo.kubectl([
      ...['get', 'pods,deployments,services,secrets,networkpolicies', '-l', `${LABELS.instance} in (${spares.join()})`],
      '-o=custom-columns=:.kind,:.metadata.uid,:.metadata.generation,:.metadata.labels,:.status.containerStatuses[*].containerID',
    ]);
  const before = await workload();
  expect(before.match(/containerd:\/\//g)).toHaveLength(2);

  const flags: string[] = [];
  for (const team of ['red', 'blue']) {
    const { name, endpoints } = await pools.requestStart(team, 'web');
    expect(spares).toContain(name);
    const flag = await (await fetch(`${endpoints[0]?.url}/flag.txt`, { headers: { connection: 'close' } })).text();
    await until(() => kimo.webhook.kindsOf(name).includes('running'));
    await until(async () => {
      const { body } = await kimo.adapter.post<{ result: string }>('/flags/verify', { template: 'web', team, flag });
      return body.result === 'correct';
    });
    flags.push(flag);
  }
  expect(flags[0]).not.toBe(flags[1]);
  await pools.waitUntilFull('web', 2, spares);
  expect(await workload()).toBe(before);
});
