import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { ensurePrograms } from '@kimo/cluster';
import { pcapngHeader } from '@kimo/domain';
import { START_TIMEOUT_MS } from '@kimo/testing';
import { type Packet, TcpStreamEncoder } from './tcp-stream-encoder';

const NOW = Date.parse('2030-01-02T03:04:05.678Z');
let PATH: string;

beforeAll(async () => void (PATH = await ensurePrograms(['tshark'])), START_TIMEOUT_MS);

function tshark(packets: readonly Packet[], ...args: string[]): string[] {
  const input = Buffer.concat([pcapngHeader(), ...packets.map(({ block }) => block)]);
  // The standard input of a child of Node.js is a socket, which tshark refuses to read.
  const command = ['-c', 'cat | tshark -n -r - "$@"', 'sh', ...args];
  return execFileSync('sh', command, { input, env: { PATH }, encoding: 'utf8', stdio: 'pipe' }).trimEnd().split('\n');
}

it.each([
  ['203.0.113.7', '203.0.113.7:40000'],
  ['::ffff:203.0.113.7', '203.0.113.7:40000'],
  ['2001:db8::7', '2001:db8::7]:40000'],
])('gives tshark both directions of a connection from %s, byte for byte', (address, shown) => {
  const [request, reply] = [randomBytes(257), randomBytes(100_001)];
  const encoder = new TcpStreamEncoder({ address, port: 40_000 }, 1337);
  const packets = [
    ...encoder.open(NOW),
    ...encoder.data(NOW, 'client', request),
    ...encoder.data(NOW, 'instance', reply),
    ...encoder.close(NOW),
  ];

  const lines = tshark(packets, '-q', '-z', 'follow,tcp,raw,0');
  expect(lines.find((line) => line.startsWith('Node 0:'))).toContain(shown);
  expect(lines.filter((line) => /^[0-9a-f]+$/.test(line)).join('')).toBe(request.toString('hex'));
  expect(lines.flatMap((line) => /^\t(\w+)$/.exec(line)?.[1] ?? []).join('')).toBe(reply.toString('hex'));
});

it('gives tshark the times, tells two connections from one port apart, and shows dropped bytes', () => {
  const packets = [0, 10].flatMap((dropped) => {
    const encoder = new TcpStreamEncoder({ address: '203.0.113.7', port: 40_000 }, 1337);
    const start = [...encoder.open(NOW), ...encoder.data(NOW, 'client', Buffer.from('a'))];
    encoder.skip('client', dropped);
    return [...start, ...encoder.data(NOW, 'client', Buffer.from('b')), ...encoder.close(NOW)];
  });

  const fields = ['frame.time_epoch', 'tcp.stream', 'tcp.analysis.lost_segment'].flatMap((name) => ['-e', name]);
  const time = '1893553445.678000000';
  expect(tshark(packets, '-Y', 'tcp.len > 0', '-T', 'fields', '-E', 'separator=,', ...fields)).toEqual([
    `${time},0,`,
    `${time},0,`,
    `${time},1,`,
    `${time},1,1`,
  ]);
});
