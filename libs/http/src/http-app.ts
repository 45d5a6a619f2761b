import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { DynamicModule, NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { CustomTransportStrategy } from '@nestjs/microservices';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { Refusal } from '@kimo/contracts';
import { errorMessage } from '@kimo/primitives';
import { type AppFactory, HealthChecks, Logger, ServiceConfig, SettingError } from '@kimo/service';
import { DtoValidationPipe } from './dto-validation.pipe';
import { HttpConfig } from './http.config';
import { MAX_BODY_BYTES, ProblemFilter, sendProblem } from './problem';

function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && /^[\w.-]{1,64}$/.test(given) ? given : randomUUID();
}

/** Creates the application with KIMO's body parser, validation pipe, error format and response headers. */
async function createHttpApp(root: DynamicModule, options: NestApplicationOptions): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_BODY_BYTES,
    // This limits the time to receive a request, so that a slow client cannot hold a connection for ever.
    requestTimeout: 15_000,
    genReqId: requestIdOf,
    return503OnClosing: false,
    // rCTF calls its instancer with a trailing slash, which Nest strips from a route.
    routerOptions: { maxParamLength: 1_024, ignoreTrailingSlash: true },
    frameworkErrors: (_error: Error, _request: unknown, reply: unknown) =>
      sendProblem(reply as FastifyReply, new Refusal('invalid_request', 'The URL is malformed.')),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...options, bodyParser: false });
  app.useGlobalFilters(new ProblemFilter(app.get(Logger)));
  app.useGlobalPipes(new DtoValidationPipe());
  const health = app.get(HealthChecks);
  const fastify = adapter.getInstance();

  // Every body is parsed as JSON whatever its content type, because `curl -d` labels a body as a form.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'string' }, (_request, body, done) => {
    try {
      done(null, String(body).trim() === '' ? undefined : JSON.parse(String(body)));
    } catch {
      done(new Refusal('invalid_request', 'The body must be JSON.'));
    }
  });
  // Nest passes a route no Fastify option but `config`, so a larger limit is set with `@RouteConfig({ bodyLimit })`.
  fastify.addHook('onRoute', (route) => {
    route.bodyLimit ??= (route.config as { bodyLimit?: number } | undefined)?.bodyLimit;
  });
  fastify.addHook('onSend', (request, reply, _payload, done) => {
    reply.header('x-request-id', request.id).header('x-content-type-options', 'nosniff');
    if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-store');
    // A connection left open would hold up the shutdown.
    if (health.phase === 'stopping') reply.header('connection', 'close');
    done();
  });
  return app;
}

/** For a service that serves HTTP on KIMO_PORT and answers the bus. `configure` runs before either starts. */
export function httpAppFactory(
  getBusTransport: (app: NestFastifyApplication) => CustomTransportStrategy,
  configure?: (app: NestFastifyApplication) => void,
): AppFactory {
  return async (root, options) => {
    const app = await createHttpApp(root, options);
    const { port } = app.get(HttpConfig);
    configure?.(app);
    app.connectMicroservice({ strategy: getBusTransport(app) });
    await app.init();
    await app.startAllMicroservices();
    // The backlog is large because every team connects in the second when a round opens.
    await app.listen({ port, host: app.get(ServiceConfig).listenHost, backlog: 4_096 }).catch((error: unknown) => {
      throw new SettingError('KIMO_PORT', `must be a free port: ${errorMessage(error)}`);
    });
    return app;
  };
}
