import { AdmissionService } from '@kimo/admission';
import type { Principal } from '@kimo/backend';
import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import { INSTANCE_FLAG_KEY, LABELS, solveProofOfWork } from '@kimo/domain';
import { INSTANCES, KubeError, LEASES, SECRETS, SETS, TEMPLATES } from '@kimo/kube';
import { Clock } from '@kimo/service';
import { anInstance, aTemplate, type TemplateOverrides } from '@kimo/testing';
import { createPuzzle } from '../pow/puzzle';
import { InMemoryCluster } from '../testing/in-memory-cluster';
import type { StartRequest } from './start-request';
import { StartModule } from './start.module';
import { type StartResult, StartService } from './start.service';

type Start = (request?: Partial<StartRequest>) => Promise<StartResult>;

const ann: Principal = { team: 'red', player: 'ann', admin: false };
const bob: Principal = { team: 'blue', player: 'bob', admin: false };

let cluster: InMemoryCluster;
let start: Start;
let startOnOtherReplica: Start;

async function createReplica(): Promise<Start> {
  const replica = await cluster.createReplica(StartModule, { KIMO_MAX_INSTANCES_PER_TEAM: '2' }).compile();
  const defaults = { caller: ann, requestId: 'request', template: 'web', isTemplateAuthorized: true, powSolution: {} };
  return (request) => replica.get(StartService).start({ ...defaults, ...request });
}

function addTemplate(name: string, spec?: TemplateOverrides): ChallengeTemplate {
  const lastTransitionTime = '2030-01-01T10:00:00Z';
  const ready = { type: 'Ready', status: 'True', reason: 'Ready', message: '', lastTransitionTime } as const;
  const status = { revision: `${name}-r1`, conditions: [{ ...ready, observedGeneration: 1 }] };
  const template = aTemplate({ metadata: { name, uid: `uid-${name}` }, spec, status });
  cluster.add(TEMPLATES, template);
  return template;
}

function addSpare(): void {
  const metadata = { name: 'spare', labels: { [LABELS.spare]: 'true' } };
  const status = { phase: 'Running', templateRevision: 'web-r1' } as const;
  cluster.add(INSTANCES, anInstance({ metadata, spec: { team: undefined }, status }));
}

const storedInstances = (): ChallengeInstance[] => [...cluster.api(INSTANCES).objects.values()];

/** What the instance controller does with an instance that a gateway has left undecided. */
async function admitAsController(instance: ChallengeInstance): Promise<string> {
  const replica = await cluster.createReplica(StartModule).compile();
  return (await replica.get(AdmissionService).admit(instance, { mode: 'perTeam' })).is;
}

async function startWhileLedgerFails(request: Partial<StartRequest>): Promise<void> {
  jest.spyOn(cluster.api(LEASES), 'create').mockRejectedValueOnce(new KubeError(500, 'InternalError', 'etcd is busy'));
  await expect(start(request)).rejects.toThrow('etcd is busy');
}

afterEach(() => jest.restoreAllMocks());

beforeEach(async () => {
  cluster = new InMemoryCluster();
  start = await createReplica();
  startOnOtherReplica = await createReplica();
  addTemplate('web');
});

it('creates an instance when there is no spare', async () => {
  const { instance, created } = await start();

  expect(created).toBe(true);
  expect(instance.spec).toEqual({ templateRef: 'web', team: 'red', player: 'ann' });
  expect(storedInstances()).toEqual([instance]);
});

it('claims a spare instead of creating an instance', async () => {
  addSpare();

  const { instance, created } = await start();

  expect(created).toBe(true);
  expect(instance).toMatchObject({ metadata: { name: 'spare' }, spec: { team: 'red', claimedAt: expect.any(String) } });
  expect(instance.metadata.labels?.[LABELS.spare]).toBeUndefined();
  expect(storedInstances()).toEqual([instance]);
});

it("leaves the spare alone when a platform gives a flag, and stores the platform's flag", async () => {
  addSpare();

  const { instance } = await start({ flag: 'flag{chosen}' });

  expect(instance.metadata.name).not.toBe('spare');
  expect(await cluster.api(SECRETS).get(instance.spec.flagSecretRef?.name ?? '')).toMatchObject({
    stringData: { [INSTANCE_FLAG_KEY]: 'flag{chosen}' },
  });
});

it("returns the team's live instance to a teammate", async () => {
  const { instance } = await start();

  expect(await start({ caller: { ...ann, player: 'amy' } })).toEqual({ instance, created: false });
  expect(storedInstances()).toEqual([instance]);
});

it('refuses a start over the quota, and names the instances that fill the quota', async () => {
  addTemplate('pwn');
  addTemplate('rev');
  const names = [await start(), await start({ template: 'pwn' })].map(({ instance }) => instance.metadata.name);

  await expect(start({ template: 'rev' })).rejects.toMatchObject({
    code: 'quota_exceeded',
    details: { instances: names },
  });
  expect(storedInstances()).toHaveLength(2);
});

it('does not name a closed challenge that fills the quota', async () => {
  addTemplate('pwn');
  addTemplate('surprise');
  const { instance } = await start();
  await start({ template: 'surprise' });
  const spec = { challenges: ['surprise'], schedule: { startAt: '2099-01-01T00:00:00Z' } };
  cluster.add(SETS, { metadata: { ...instance.metadata, name: 'finals' }, spec });

  await expect(start({ template: 'pwn' })).rejects.toMatchObject({
    message:
      'Your team may run 2 at a time. Challenges that are not open use 1 of these places. Stop one of these first: web.',
    details: { instances: [instance.metadata.name] },
  });
});

describe("a platform's start", () => {
  it('creates nothing once its deadline has passed', async () => {
    await expect(start({ admitBy: Date.now() - 1 })).rejects.toMatchObject({ code: 'cluster_unavailable' });
    expect(storedInstances()).toEqual([]);
  });

  it('is undone if the deadline passes while its instance is written', async () => {
    const [admitBy, api] = [Date.now() + 60_000, cluster.api(INSTANCES)];
    jest.spyOn(api, 'create').mockImplementationOnce(async (instance) => {
      jest.spyOn(Clock.prototype, 'now').mockReturnValue(admitBy);
      return api.store(instance);
    });

    await expect(start({ admitBy })).rejects.toMatchObject({ code: 'cluster_unavailable' });
    expect(api.create).toHaveBeenCalled();
    expect(storedInstances()).toEqual([]);
  });

  it('leaves nothing to admit later when the ledger write fails', async () => {
    await startWhileLedgerFails({ admitBy: Date.now() + 60_000 });
    expect(storedInstances()).toEqual([]);
  });
});

it('refuses a new instance of a paused template, but still returns an existing instance', async () => {
  const { instance } = await start();
  addTemplate('web', { paused: true });

  await expect(start({ caller: bob })).rejects.toMatchObject({ code: 'template_paused' });
  expect(await start()).toEqual({ instance, created: false });
});

it('refuses a player whom the platform was not asked about', async () => {
  await expect(start({ isTemplateAuthorized: false })).rejects.toMatchObject({ code: 'not_found' });
});

it('refuses a start that must not queue when every slot is taken', async () => {
  addTemplate('web', { maxInstances: 1 });
  await start();

  await expect(start({ caller: bob, queue: false })).rejects.toMatchObject({ code: 'no_capacity' });
  expect(storedInstances()).toHaveLength(1);
});

describe('proof of work', () => {
  let template: ChallengeTemplate;
  beforeEach(() => void (template = addTemplate('web', { pow: { enabled: true, difficulty: 4 } })));

  it('is required unless the request is exempt', async () => {
    await expect(start()).rejects.toMatchObject({ code: 'pow_required' });
    expect(storedInstances()).toEqual([]);
    expect(await start({ powSolution: 'exempt' })).toMatchObject({ created: true });
  });

  it('pays for one instance only', async () => {
    const powChallenge = createPuzzle(template, ann, Date.now()).challenge;
    const powSolution = { powChallenge, powNonce: solveProofOfWork(powChallenge, 4) };
    const { instance } = await start({ powSolution });
    cluster.add(INSTANCES, { ...instance, status: { phase: 'Failed' } });

    await expect(start({ powSolution })).rejects.toThrow('has been used');
  });

  describe.each(['a new instance', 'a spare'])('when the ledger write for %s fails', (kind) => {
    let powSolution: StartRequest['powSolution'];
    let undecided: ChallengeInstance;

    beforeEach(async () => {
      if (kind === 'a spare') addSpare();
      const powChallenge = createPuzzle(template, ann, Date.now()).challenge;
      powSolution = { powChallenge, powNonce: solveProofOfWork(powChallenge, 4) };
      await startWhileLedgerFails({ powSolution });
      [undecided] = storedInstances() as [ChallengeInstance];
    });

    it('is spent by the instance controller', async () => {
      expect(await admitAsController(undecided)).toBe('admitted');
      cluster.add(INSTANCES, { ...undecided, status: { phase: 'Failed' } });

      await expect(start({ powSolution })).rejects.toThrow('has been used');
    });

    it('pays for the retry, and then not for the first try', async () => {
      cluster.add(INSTANCES, { ...(await start({ powSolution })).instance, status: { phase: 'Failed' } });

      expect(await admitAsController(undecided)).toBe('proofSpent');
    });

    it('is not taken once the ledger could have forgotten it', async () => {
      jest.spyOn(Clock.prototype, 'now').mockReturnValue(Date.now() + 3_600_000);

      expect(await admitAsController(undecided)).toBe('tooLate');
    });
  });
});

it("deletes the owner's failed instance once a new instance is admitted", async () => {
  cluster.add(INSTANCES, { ...(await start()).instance, status: { phase: 'Failed' } });

  const { instance } = await start();

  expect(storedInstances()).toEqual([instance]);
});

describe('a replica that loses a race', () => {
  it("deletes its own instance and returns the winner's", async () => {
    const { instance } = await startOnOtherReplica();

    expect(await start()).toEqual({ instance, created: false });
    expect(storedInstances()).toEqual([instance]);
  });

  it('deletes its own instance when the winner has filled the quota', async () => {
    addTemplate('pwn');
    addTemplate('rev');
    const winners = [await startOnOtherReplica({ template: 'pwn' }), await startOnOtherReplica({ template: 'rev' })];

    await expect(start()).rejects.toMatchObject({ code: 'quota_exceeded' });
    expect(storedInstances()).toEqual(winners.map(({ instance }) => instance));
  });

  it('creates an instance when the winner has claimed the only spare', async () => {
    addSpare();
    const winner = await startOnOtherReplica({ caller: bob });

    const { instance } = await start();

    expect(winner.instance.metadata.name).toBe('spare');
    expect(storedInstances()).toEqual([winner.instance, instance]);
  });
});
