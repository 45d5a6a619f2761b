import { BusServer } from '@kimo/bus';
import { withHttp } from '@kimo/http';
import { runService } from '@kimo/service';
import { GatewayModule } from './gateway.module';

runService(
  'gateway',
  GatewayModule,
  withHttp(8080, (app) => app.get(BusServer)),
);
