import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { OpenAPIObject, OperationObject } from '@nestjs/swagger';
import type { AuthRequest } from '@kimo/backend';
import { BusClient, BusConnection } from '@kimo/bus';
import { DtoValidationPipe, ProblemFilter } from '@kimo/http';
import { Logger } from '@kimo/service';
import { GatewayModule } from './gateway.module';
import { OpenApiService } from './openapi/openapi.service';
import { InMemoryCluster } from './testing/in-memory-cluster';

let app: NestFastifyApplication;

/** The token is the name of the caller's team. */
async function post(path: string, token?: string): Promise<{ code: string; detail: string }> {
  const headers = token ? { authorization: token } : {};
  return (await app.inject({ method: 'POST', url: `/api/v1${path}`, headers, payload: { template: 7 } })).json();
}

beforeAll(async () => {
  const authenticate = async (_subject: string, { credential }: AuthRequest): Promise<object> => ({
    team: credential,
    player: 'ann',
    admin: false,
  });
  const module = await new InMemoryCluster()
    .createReplica(GatewayModule, { KIMO_WRITES_PER_MINUTE: '1' })
    .overrideProvider(BusConnection)
    .useValue({ whileConnected: () => undefined })
    .overrideProvider(BusClient)
    .useValue({ request: authenticate })
    .compile();
  app = module.createNestApplication<NestFastifyApplication>(new FastifyAdapter());
  app.useGlobalPipes(new DtoValidationPipe()).useGlobalFilters(new ProblemFilter(app.get(Logger)));
  app.get(OpenApiService).setApplication(app);
  await app.init();
});
afterAll(() => app.close());

it('checks the token, then admin access, then the rate limit, and then the input', async () => {
  const responses = [
    await post('/admin/reset-outdated'),
    await post('/admin/reset-outdated', 'red'),
    await post('/instances', 'red'),
    await post('/instances', 'red'),
    await post('/admin/reset-outdated', 'red'),
  ];

  expect(responses.map(({ code }) => code)).toEqual([
    'unauthenticated',
    'forbidden',
    'invalid_request',
    'rate_limited',
    'forbidden',
  ]);
});

it('reports an invalid query before an invalid body', async () => {
  expect((await post('/instances?wait=soon', 'green')).detail).toMatch(/^In the query, wait must be/);
  expect((await post('/instances', 'blue')).detail).toMatch(/^In the body, template must be/);
});

it('keeps the operationIds that generated clients use', async () => {
  const { paths } = (await app.inject({ url: '/api/v1/openapi.json' })).json<OpenAPIObject>();
  const operations = Object.values(paths).flatMap((item) => Object.values(item as Record<string, OperationObject>));

  const expected = `extendInstance followInstances getActivity getHealth getHistory getInstance getLogs getMe getOpenApi
    getPuzzle getTemplate listAdminTemplates listInstances listSets listSharedFlags listTemplates listUndelivered
    resendEvent resetInstance resetOutdated startInstance stopInstance lookUpFlag revokeFlag verifyFlag
    getAdminHealth getCapture getCheck listConnections requestCheck listTeams moveRoundEnd pauseTemplate`;
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(expected.split(/\s+/).sort());
});
