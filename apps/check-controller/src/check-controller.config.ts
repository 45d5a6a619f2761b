import { type EnvReader, helperImageSetting, ServiceConfig } from '@kimo/service';

export class CheckControllerConfig extends ServiceConfig {
  /** How many checks may run at once, over all replicas. */
  readonly checksAtOnce: number;
  readonly helperImage: string;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.checksAtOnce = env.integer('KIMO_CHECKS_AT_ONCE', 1, 100) ?? 4;
    this.helperImage = helperImageSetting(env);
  }
}
