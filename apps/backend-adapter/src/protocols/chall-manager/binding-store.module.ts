import { Module } from '@nestjs/common';
import { KubernetesModule } from '@kimo/service';
import { BindingStore } from './binding-store.service';

@Module({ imports: [KubernetesModule], providers: [BindingStore], exports: [BindingStore] })
export class BindingStoreModule {}
