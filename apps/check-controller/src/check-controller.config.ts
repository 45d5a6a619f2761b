import { ServiceConfig } from '@kimo/service';

export class CheckControllerConfig extends ServiceConfig {}
