import fc from 'fast-check';
import type { Security } from '@kimo/crd';
import { DOCKER_CAPABILITIES, exceptionsOf } from '@kimo/domain';
import { findLeastExceptions, JAIL_EXCEPTIONS } from './least-exceptions';
import { securityFor } from './security-for';

const DOCKER_PARTS = [
  'root',
  'writableRoot',
  'privilegeEscalation',
  ...DOCKER_CAPABILITIES.map((name) => `capability:${name}`),
];

/** A challenge that works if it has each of `needs`, by name or as a part of docker or privileged. */
const needing =
  (needs: readonly string[]) =>
  async (given: readonly string[]): Promise<boolean> =>
    given.includes('privileged') ||
    needs.every((need) => given.includes(need) || (given.includes('docker') && DOCKER_PARTS.includes(need)));

it.each([
  [['docker'], [], []],
  [['docker'], ['privilegeEscalation'], ['privilegeEscalation']],
  [['docker'], DOCKER_PARTS, ['docker']],
  [
    ['docker', 'privileged'],
    ['root', ...JAIL_EXCEPTIONS],
    ['root', ...JAIL_EXCEPTIONS],
  ],
  [['docker', 'privileged'], ['a device'], ['docker', 'privileged']],
  [['root', 'writableRoot', 'capability:SYS_PTRACE'], ['writableRoot'], ['writableRoot']],
])('narrows %j, of which %j is needed', async (asked, needs, least) => {
  expect((await findLeastExceptions(asked, true, needing(needs))).toSorted()).toEqual(least.toSorted());
});

it('finds exactly what is needed, and tries nothing twice', async () => {
  const extras = ['unconfined', 'capability:SYS_PTRACE'];
  const findsNeeds = async (needs: string[]): Promise<void> => {
    const tried: string[] = [];
    const least = await findLeastExceptions(['docker', ...extras], true, (given) => {
      tried.push(given.toSorted().join());
      return needing(needs)(given);
    });
    expect(least.toSorted()).toEqual(needs.toSorted());
    expect(new Set(tried).size).toBe(tried.length);
  };
  await fc.assert(fc.asyncProperty(fc.subarray([...DOCKER_PARTS, ...extras], { maxLength: 8 }), findsNeeds), {
    seed: 16,
  });
});

it('never tries root for an image that has a user of its own', async () => {
  expect(await findLeastExceptions(['docker'], false, needing(['root']))).toEqual(['docker']);
});

it.each<[Security, string[], Security, Security]>([
  [{ profile: 'docker' }, [], {}, { profile: 'hardened', runAsUser: 1000 }],
  [{ profile: 'docker' }, ['root'], {}, { profile: 'hardened', runAsUser: 0 }],
  [
    { profile: 'docker' },
    ['privilegeEscalation'],
    { runAsUser: 33, runAsGroup: 33 },
    { profile: 'hardened', runAsUser: 33, runAsGroup: 33, allowPrivilegeEscalation: true },
  ],
  [{ runAsUser: 0, writableRoot: true }, [], { runAsUser: 0 }, { runAsUser: 1000, writableRoot: false }],
  [{ runAsUser: 7, capabilities: ['SYS_PTRACE'] }, [], { runAsUser: 7 }, { capabilities: [] }],
  [
    { profile: 'docker', privileged: true },
    ['docker', ...JAIL_EXCEPTIONS],
    {},
    { privileged: false, unconfined: true, capabilities: ['SYS_ADMIN'] },
  ],
])('writes the fields that take %j to %j', (current, exceptions, imageUser, fields) => {
  expect(securityFor(exceptions, current, imageUser)).toEqual(fields);
  expect(exceptionsOf({ ...current, ...fields }).map(({ name }) => name)).toEqual(exceptions);
});
