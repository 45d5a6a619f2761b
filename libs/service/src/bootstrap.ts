import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import type { DynamicModule, INestApplicationContext, NestApplicationOptions, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { errorMessage } from '@kimo/primitives';
import { EnvReader } from './config/env-reader';
import type { ServiceConfig } from './config/service-config';
import { CoreModule } from './core.module';
import { HealthChecks } from './health-checks';
import { Logger } from './logger';
import { startOpsServer } from './ops-server';

/** Creates the Nest application for the root module, and starts its servers. */
export type AppFactory = (root: DynamicModule, options: NestApplicationOptions) => Promise<INestApplicationContext>;

export interface ServiceDefinition {
  /** As in `apps/`. */
  readonly name: string;
  readonly module: Type;
  readonly config: new (service: string, env: EnvReader) => ServiceConfig;
  /** Default: an application that serves neither HTTP nor the bus. */
  readonly createApp?: AppFactory;
}

// Within the 30 s that Kubernetes allows before it kills.
const SHUTDOWN_DEADLINE_MS = 20_000;

const createStandaloneApp: AppFactory = (root, options) => NestFactory.createApplicationContext(root, options);

/** Runs a service from its start to its shutdown. This is the only reader of `process.env`. */
export function bootstrap(service: ServiceDefinition): void {
  // Left alone, V8 lets a heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  start(service).catch((error: unknown) => {
    new Logger(service.name, 'error').error(`cannot start: ${errorMessage(error)}`);
    process.exit(1);
  });
}

async function start({
  name,
  module,
  config: Config,
  createApp = createStandaloneApp,
}: ServiceDefinition): Promise<void> {
  const config = new Config(name, new EnvReader(process.env));
  const logger = new Logger(name, config.logLevel);
  const health = new HealthChecks();
  const root = { module, imports: [CoreModule.forRoot(config, logger, health)] };

  await startOpsServer(config, health);
  const app = await createApp(root, { logger: logger.forNest(), abortOnError: false });
  health.phase = 'serving';
  logger.info('started', { replica: config.replica });
  shutDownOnSignal(app, health, logger, SHUTDOWN_DEADLINE_MS + config.drainTimeoutMs);
}

function shutDownOnSignal(
  app: INestApplicationContext,
  health: HealthChecks,
  logger: Logger,
  deadlineMs: number,
): void {
  const fail = (error: unknown): never => {
    logger.error(`cannot stop cleanly: ${errorMessage(error)}`);
    process.exit(1);
  };
  const shutDown = (): void => {
    if (health.phase === 'stopping') return;
    health.phase = 'stopping';
    setTimeout(fail, deadlineMs, 'work in progress did not end in time');
    app.close().then(() => {
      logger.info('stopped');
      process.exit(0);
    }, fail);
  };
  process.on('SIGTERM', shutDown).on('SIGINT', shutDown);
}
