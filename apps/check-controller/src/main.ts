import { bootstrap } from '@kimo/service';
import { CheckControllerConfig } from './check-controller.config';
import { CheckControllerModule } from './check-controller.module';

bootstrap({ name: 'check-controller', module: CheckControllerModule, config: CheckControllerConfig });
