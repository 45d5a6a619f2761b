import { ServiceConfig } from '@kimo/service';

export class RouterConfig extends ServiceConfig {}
