import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { KubernetesModule } from '@kimo/service';
import { InstancesModule } from '../instances/instances.module';
import { TemplatesModule } from '../templates/templates.module';
import { AdminGuard } from './admin.guard';
import { AuthenticationGuard } from './authentication.guard';
import { Authenticator } from './authenticator.service';
import { MeController } from './me.controller';

@Module({
  imports: [KubernetesModule, BusModule, TemplatesModule, InstancesModule],
  controllers: [MeController],
  providers: [Authenticator, AuthenticationGuard, AdminGuard],
  exports: [Authenticator, AuthenticationGuard, AdminGuard],
})
export class AuthModule {}
