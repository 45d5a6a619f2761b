import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { AuthRequest, Principal } from '@kimo/backend';
import { BusClient, BusConnection } from '@kimo/bus';
import type { InstanceView } from '@kimo/contracts';
import { DtoValidationPipe, ProblemFilter } from '@kimo/http';
import { INSTANCES, TEMPLATES } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import { Logger } from '@kimo/service';
import { anInstance, aTemplate, type TemplateOverrides } from '@kimo/testing';
import { GatewayModule } from '../gateway.module';
import { InMemoryCluster } from '../testing/in-memory-cluster';

interface Reply extends InstanceView {
  readonly code?: string;
  readonly detail?: string;
  readonly items: InstanceView[];
}

const MINUTE = 60_000;
const cluster = new InMemoryCluster();
let app: NestFastifyApplication;

/** The token is the principal itself, as JSON. */
async function call(caller: Partial<Principal>, method: 'GET' | 'POST' | 'PATCH', path: string, payload?: object) {
  const headers = { authorization: JSON.stringify({ player: 'ann', admin: false, ...caller }) };
  return (await app.inject({ method, url: `/api/v1${path}`, headers, payload })).json<Reply>();
}

const start = (caller: Partial<Principal>, template: string): Promise<Reply> =>
  call(caller, 'POST', '/instances', { template });

beforeAll(async () => {
  const module = await cluster
    .createReplica(GatewayModule, { KIMO_MAX_INSTANCES_PER_TEAM: '1' })
    .overrideProvider(BusConnection)
    .useValue({ whileConnected: () => undefined })
    .overrideProvider(BusClient)
    .useValue({ request: async (_: string, { credential }: AuthRequest) => JSON.parse(credential) as Principal })
    .compile();
  app = module.createNestApplication<NestFastifyApplication>(new FastifyAdapter());
  await app
    .useGlobalPipes(new DtoValidationPipe())
    .useGlobalFilters(new ProblemFilter(app.get(Logger)))
    .init();
  const specs: Record<string, TemplateOverrides> = {
    web: {},
    pwn: {},
    hard: { pow: { enabled: true } },
    lobby: { instanceMode: 'shared' },
  };
  for (const [name, spec] of Object.entries(specs))
    cluster.add(TEMPLATES, aTemplate({ metadata: { name, uid: `uid-${name}` }, spec }));
});
afterAll(() => app.close());

it('hides the templates and instances that a token does not list', async () => {
  const { name } = await start({ team: 'red', templates: ['pwn'] }, 'pwn');
  const limited = { team: 'red', templates: ['web'] };
  expect((await call(limited, 'GET', '/templates')).items.map((each) => each.name)).toEqual(['web']);
  expect((await call(limited, 'GET', '/instances')).items).toEqual([]);
  expect((await call({ team: 'red' }, 'GET', '/instances')).items).toMatchObject([{ name }]);
  const refused = [
    await start(limited, 'pwn'),
    await start({ team: 'red', templates: [] }, 'web'),
    await call(limited, 'GET', `/instances/${name}`),
    await call(limited, 'POST', `/instances/${name}/reset`),
    await call({ ...limited, admin: true }, 'GET', `/instances/${name}`),
  ];
  expect(refused.map(({ code }) => code)).toEqual(Array(5).fill('not_found'));
  const overQuota = await start(limited, 'web');
  expect(overQuota.code).toBe('quota_exceeded');
  expect(JSON.stringify(overQuota)).not.toContain('pwn');
});

it('asks no proof of work of a caller that the platform vouches for', async () => {
  expect(await start({ team: 'blue' }, 'hard')).toMatchObject({ code: 'pow_required' });
  expect(await start({ team: 'blue', skipsProofOfWork: true }, 'hard')).toMatchObject({ template: 'hard' });
});

it("ends a new instance at its token's limit, unless everybody shares it", async () => {
  const caller = { team: 'green', notAfter: Date.now() + 5 * MINUTE };
  expect(await start({ ...caller, notAfter: Date.now() }, 'web')).toMatchObject({ code: 'forbidden' });
  expect(await start(caller, 'web')).toMatchObject({ expiresAt: toTimestamp(caller.notAfter) });
  expect(await start(caller, 'lobby')).toMatchObject({ team: null, expiresAt: null });
});

it("extends an instance up to its token's limit, and never shortens it", async () => {
  const startedAt = Date.now() - 20 * MINUTE;
  const workload = { state: 'Running', since: toTimestamp(startedAt) } as const;
  const status = { phase: 'Running', workload, startedAt: workload.since, ttl: '30m', sequence: 1 } as const;
  cluster.add(INSTANCES, anInstance({ metadata: { name: 'old' }, spec: { team: 'teal' }, status }));
  const extend = (notAfter?: number): Promise<Reply> =>
    call({ team: 'teal', notAfter }, 'PATCH', '/instances/old/extend');

  expect(await extend(startedAt + 25 * MINUTE)).toMatchObject({ code: 'lifetime_exhausted' });
  expect(await extend(startedAt + 35 * MINUTE)).toMatchObject({ expiresAt: toTimestamp(startedAt + 35 * MINUTE) });
  expect(await extend()).toMatchObject({ code: 'lifetime_exhausted', detail: expect.stringContaining('platform') });
});
