import { describeCall, isWrite, parseAuditLog } from './audit-log';
import { withoutInitContainers } from './bare-kubernetes';
import { createBenchCommand, parseOptions } from './options';
import { parseProcStat } from './process-usage';
import { formatTable } from './report';
import { median, percentile } from './statistics';
import { runInterleaved } from './timing';

it('takes percentiles by nearest rank, and makes none up', () => {
  const samples = Array.from({ length: 200 }, (_, index) => 200 - index);
  expect([median(samples), percentile(samples, 99), percentile(samples, 100), percentile(samples, 0)]).toEqual([
    100, 198, 200, 1,
  ]);
  expect(() => median([])).toThrow('Nothing was measured');
});

it('lets each side go first in turn', async () => {
  let clock = 0;
  const tick = async (): Promise<number> => clock++;
  expect(await runInterleaved(3, { kimo: tick, bare: tick })).toEqual({ kimo: [0, 3, 4], bare: [1, 2, 5] });
});

it("counts the services' calls, refused ones too, but no watch, heartbeat or half line", () => {
  const line = (user: string, verb: string, objectRef: object, code = 200): string =>
    JSON.stringify({
      stage: 'ResponseComplete',
      verb,
      user: { username: `system:serviceaccount:${user}` },
      objectRef,
      responseStatus: { code },
    });
  const log = [
    line('sys:gateway', 'create', { resource: 'leases', namespace: 'kimo' }),
    line('sys:fence-controller', 'update', { resource: 'networkfences', subresource: 'status' }, 409),
    line('sys:gateway', 'get', { resource: 'pods' }),
    line('sys:gateway', 'watch', { resource: 'pods' }),
    line('sys:set-controller', 'patch', { resource: 'leases', namespace: 'sys' }),
    line('kube-system:other', 'create', { resource: 'pods' }),
    '{"stage":"Respo',
  ].join('\n');
  const calls = parseAuditLog(log, 'sys');
  expect(calls).toHaveLength(3);
  expect(calls.filter(isWrite).map(describeCall)).toEqual([
    'gateway create leases',
    'fence-controller update networkfences/status (409)',
  ]);
});

it("reads a process's time, whatever its name", () => {
  const stat = '42 (a (b) c) S 7 42 42 0 -1 4194560 100 0 0 0 150 50 20 5 20 0 1 0 9 1000 10\n';
  expect(parseProcStat(stat)).toEqual({ pid: 42, parent: 7, program: 'a (b) c', cpuSeconds: 2.25 });
});

it('shows a missed target as missed', () => {
  const baseline = { value: 2_000, of: 'bare' };
  const text = formatTable([
    {
      measure: 'Cold',
      nodes: 'real',
      unit: 'ms',
      kimo: 2_500,
      baseline,
      target: { text: 'at most 1.10x', met: false },
    },
  ]);
  expect(text).toMatch(/\| Cold +\| real +\| 2,500 ms \| 2,000 ms bare \| 1\.25x \| at most 1\.10x \| MISSED \|/);
});

it.each([
  [['--only', 'start,warp'], '"warp" is not one of'],
  [['--expiry-rate', '0'], "'--expiry-rate <n>' argument '0' is invalid"],
  [['--large', '100'], '--large must be more than --small'],
])('refuses %j', (args, message) => {
  const command = createBenchCommand()
    .exitOverride()
    .configureOutput({ writeErr: () => undefined });
  expect(() => parseOptions(command, args)).toThrow(message);
});

it('gives the baseline the containers of an instance, but not its wait for the fence', () => {
  const containers = [{ name: 'web', image: 'web:1' }];
  const initContainers = [{ name: 'kimo-wait-for-fence', image: 'busybox' }];
  const bare = withoutInitContainers({ selector: {}, template: { spec: { containers, initContainers } } });
  expect(bare.template.spec).toEqual({ containers, initContainers: [] });
});
