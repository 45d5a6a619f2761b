import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '@kimo/cluster';

// JetStream's streams, and a variable that `kimo import` gives a challenge.
const NOT_SETTINGS = ['KIMO_EVENTS', 'KIMO_CAPTURES', 'KIMO_CONNECTIONS', 'KIMO_LOGS', 'KIMO_FLAG'];

const read = (path: string): string => readFileSync(join(packageRoot(), path), 'utf8');

function settingsInSource(): string[] {
  const files = ['apps', 'libs']
    .flatMap((top) =>
      readdirSync(join(packageRoot(), top), { recursive: true, encoding: 'utf8' }).map((file) => join(top, file)),
    )
    .filter((file) => file.endsWith('.ts') && !/\.spec\.ts$|\/(e2e|testing|node_modules)\//.test(file));
  const names = files.flatMap((file) => read(file).match(/(?<=')KIMO_\w*[A-Z](?=')/g) ?? []);
  return [...new Set(names)].filter((name) => !NOT_SETTINGS.includes(name)).sort();
}

it('docs/organisers/configuration.md has one row for each setting that the source reads, and no other', () => {
  const rows = read('docs/organisers/configuration.md').match(/(?<=^\| `)KIMO_\w+/gm) ?? [];
  expect(rows.toSorted()).toEqual(settingsInSource());
});
