import { type Nats, startNats } from '@kimo/cluster';
import { digestOf } from '@kimo/domain';
import { EnvReader, Logger, ServiceConfig } from '@kimo/service';
import { scratchDir, until } from '@kimo/testing';
import { BusConnection } from './bus-connection';
import { BusConfig } from './bus.config';
import type { FlagOwnerRecord } from './flag-owner';
import { FlagRegistry } from './flag-registry';
import { KeyValueBucket } from './key-value-bucket';
import { BUCKETS } from './wire';

let nats: Nats, bus: BusConnection, registry: FlagRegistry;

const NO_NAMES = { teamName: null, playerName: null };

function owner(team: string | null, more: Partial<FlagOwnerRecord> = {}): FlagOwnerRecord {
  const issuedAt = '2030-01-01T10:00:00Z';
  return { template: 'web', team, player: null, ...NO_NAMES, instance: 'web-1', issuedAt, uniqueTo: 'team', ...more };
}

beforeAll(async () => {
  nats = await startNats({ dir: scratchDir() });
  const env = new EnvReader({ KIMO_NATS_URL: nats.url, KUBECONFIG: 'unused' });
  bus = new BusConnection(new BusConfig(env), new ServiceConfig('test', env), new Logger('test', 'error'));
  bus.onApplicationBootstrap();
  await until(() => bus.isConnected);
  await bus.jetstream.views.kv(BUCKETS.flags);
  registry = new FlagRegistry(new KeyValueBucket(bus, BUCKETS.flags));
});

afterAll(async () => {
  await bus.onApplicationShutdown();
  await nats.stop();
});

it('remembers every team that a platform gave the same flag', async () => {
  await registry.record('same', owner('red'));
  expect(await registry.hasOwnerBesides('same', owner('red'))).toBe(false);
  await registry.record('same', owner('blue'));
  expect(await registry.hasOwnerBesides('same', owner('blue'))).toBe(true);
  expect(await registry.findOwners('same', owner('red'))).toEqual([owner('red'), owner('blue')]);
  expect(await registry.findOwners('same', owner('green'))).toEqual([owner('blue')]);
  expect(await registry.findOwners('same', owner('red', { template: 'pwn' }))).toEqual([]);
  expect(await registry.listOwners('same', [])).toEqual(expect.arrayContaining([owner('red'), owner('blue')]));
});

it("keeps a team's first record, and makes the flag the team's once two of its players have had it", async () => {
  const players = ['ann', 'ben', 'cat'].map((player) => owner('red', { player, instance: player, uniqueTo: 'player' }));
  for (const each of [players[0], players[0]]) await registry.record('twice', each as FlagOwnerRecord);
  expect(await registry.listOwners('twice', [])).toEqual([players[0]]);
  await Promise.all(players.map((each) => registry.record('twice', each)));
  expect(await registry.listOwners('twice', [])).toEqual([{ ...players[0], uniqueTo: 'team' }]);
});

it('restarts the retention of a record that is written again', async () => {
  const lastWrite = async (): Promise<number> =>
    (await (await bus.manager()).streams.info(`KV_${BUCKETS.flags}`)).state.last_seq;
  await registry.record('again', owner(null));
  const before = await lastWrite();
  await registry.record('again', owner(null));
  expect(await lastWrite()).toBe(before + 1);
});

it('reads the records of an earlier release', async () => {
  const bucket = new KeyValueBucket(bus, BUCKETS.flags);
  const stored = (team: string) => ({ template: 'web', instance: `web-${team}`, team, player: 'ann' });
  await bucket.put(digestOf(64, 'old', 'web', 'red'), stored('red'));
  await bucket.put(digestOf(64, 'old', 'web'), stored('blue'));
  const [red, blue] = ['red', 'blue'].map((team) => ({
    ...stored(team),
    ...NO_NAMES,
    issuedAt: null,
    uniqueTo: 'player',
  }));
  expect(await registry.findOwners('old', owner('red'))).toEqual([red, blue]);
  expect(await registry.listOwners('old', ['pwn', 'web'])).toEqual([blue]);
});
