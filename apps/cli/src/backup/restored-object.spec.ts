import type { ChallengeInstance, InstanceStatus, KubeObject } from '@kimo/crd';
import { instanceSecretName, LABELS, originalUidOf } from '@kimo/domain';
import { anInstance, aTemplate } from '@kimo/testing';
import { draftOf, restoredInstanceStatus } from './restored-object';
import { selectObjects } from './select-objects';

const takenAt = Date.parse('2030-01-01T10:10:00Z');
const MINUTE = 60_000;
const startedAt = '2030-01-01T10:00:00.000Z';
const running: InstanceStatus = {
  phase: 'Running',
  workload: { state: 'Running', since: startedAt },
  startedAt,
  ttl: '1h',
  expiresAt: '2030-01-01T11:00:00.000Z',
  sequence: 2,
  podName: 'old-pod',
};
const instance = (parts: Parameters<typeof anInstance>[0]): ChallengeInstance => ({
  ...anInstance(parts),
  kind: 'ChallengeInstance',
});
const secret = (name: string, metadata: object = {}): KubeObject => ({
  kind: 'Secret',
  metadata: { name, uid: `uid-${name}`, resourceVersion: '1', creationTimestamp: startedAt, ...metadata },
});
const ownedBy = ({ kind = '', metadata: { name, uid } }: KubeObject): object => ({
  ownerReferences: [{ apiVersion: 'v1', kind, name, uid }],
});
const restoreAfter = (ms: number, status: InstanceStatus): InstanceStatus =>
  restoredInstanceStatus(instance({ status }), new Map(), { takenAt, now: takenAt + ms });

describe('what a backup holds', () => {
  it("has a solver's Secrets and pull secrets, and neither a check's instance nor its Secret", () => {
    const env = [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'solver-key', key: 'key' } } }];
    const spec = { check: { image: 'solver', env }, imagePullSecrets: [{ name: 'registry' }] };
    const check = instance({ metadata: { name: 'check' }, spec: { team: undefined, checkRevision: 'web-1' } });
    const secrets = [secret('solver-key'), secret('registry'), secret('of-check', ownedBy(check)), secret('other')];
    const selected = selectObjects([{ ...aTemplate({ spec }), kind: 'ChallengeTemplate' }, check, ...secrets], takenAt);
    expect(selected.map(({ metadata }) => metadata.name)).toEqual(['web', 'solver-key', 'registry']);
  });

  it('has a stop that no controller had seen, so that the instance ends after a restore', () => {
    const stopped = instance({ metadata: { deletionTimestamp: '2030-01-01T10:09:59Z' }, status: running });
    const [saved] = selectObjects([stopped], takenAt) as [ChallengeInstance];
    expect(restoreAfter(MINUTE, saved.status ?? {})).toMatchObject({
      phase: 'Terminating',
      events: [{ kind: 'deleted', sequence: 3 }],
    });
  });
});

describe('a restored instance', () => {
  it('keeps its expiry, and ends if that has passed', () => {
    const { expiresAt } = running;
    expect(restoreAfter(MINUTE, running)).toMatchObject({ phase: 'Unhealthy', expiresAt });
    expect(restoreAfter(60 * MINUTE, running)).toMatchObject({
      phase: 'Expired',
      expiresAt,
      events: [{ kind: 'expired' }],
    });
  });

  it('gets a new startTimeout if it was still starting', () => {
    const creating = { phase: 'Creating', workload: { state: 'Creating', since: startedAt }, sequence: 1 } as const;
    expect(restoreAfter(MINUTE, creating).workload).toEqual({ state: 'Creating', since: '2030-01-01T10:11:00.000Z' });
  });

  it('stays asleep', () => {
    expect(restoreAfter(MINUTE, { ...running, asleep: true })).toMatchObject({ phase: 'Running', asleep: true });
  });

  it('has its Secret under the name and labels that its new UID gives', () => {
    const [before, after] = ['old', 'new'].map((uid) => instance({ metadata: { uid }, spec: { resetCount: 2 } })) as [
      ChallengeInstance,
      ChallengeInstance,
    ];
    const own = secret(instanceSecretName(before), { ...ownedBy(before), labels: { [LABELS.instanceUid]: 'old' } });
    expect(draftOf(own, new Map([['old', after]])).metadata).toMatchObject({
      name: instanceSecretName(after),
      labels: { [LABELS.instanceUid]: 'new' },
      ...ownedBy(after),
    });
  });
});

it('drops an owner that is not in the backup', () => {
  const synced = secret('flag', ownedBy({ ...secret('source'), kind: 'ExternalSecret' }));
  expect(draftOf(synced, new Map()).metadata.ownerReferences).toEqual([]);
});

it('keeps the first UID through a second restore, but not on a copy with another name', () => {
  const restore = (object: KubeObject, uid: string): KubeObject => ({
    metadata: { ...object.metadata, ...draftOf(object, new Map()).metadata, uid },
  });
  const { metadata } = restore(restore(secret('flag'), 'second'), 'third');
  expect([originalUidOf({ metadata }), originalUidOf({ metadata: { ...metadata, name: 'copy' } })]).toEqual([
    'uid-flag',
    'third',
  ]);
});
