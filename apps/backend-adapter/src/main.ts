import { BusServer } from '@kimo/bus';
import { withHttp } from '@kimo/http';
import { runService } from '@kimo/service';
import { AdapterModule } from './adapter.module';

runService(
  'backend-adapter',
  AdapterModule,
  withHttp(8081, (app) => app.get(BusServer)),
);
