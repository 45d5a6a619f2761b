import { Module } from '@nestjs/common';
import { DataPathModule } from './data-path.module';

@Module({ imports: [DataPathModule] })
export class RouterModule {}
