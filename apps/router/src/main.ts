import { bootstrap } from '@kimo/service';
import { RouterConfig } from './router.config';
import { RouterModule } from './router.module';

bootstrap({ name: 'router', module: RouterModule, config: RouterConfig });
