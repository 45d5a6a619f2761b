import type { Provider } from '@nestjs/common';
import { Watches } from '@kimo/service';
import { Loops } from './loops';
import { Membership } from './membership';

export const CONTROLLER_PROVIDERS: readonly Provider[] = [Watches, Membership, Loops];
