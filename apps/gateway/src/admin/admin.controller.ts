import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import { Field, ownerId } from '@kimo/api';
import type { InstanceEvent, Principal } from '@kimo/backend';
import { BusClient, type ContainerLog, type SharedFlag, type UndeliveredEvent } from '@kimo/bus';
import { Catalog } from '@kimo/controller';
import { parse } from '@kimo/http';
import { Access, Caller, RequestId } from '../auth/access';
import { Challenges } from '../catalog/challenges';
import { type AdminTemplateView, adminTemplateView } from './admin-template';

export class HistoryQuery {
  @Field(ownerId, 'The team.', { required: true })
  team!: string;
}

@Controller('api/v1/admin')
@Access('admin')
export class AdminController {
  constructor(
    private readonly challenges: Challenges,
    private readonly catalog: Catalog,
    private readonly instances: Instances,
    private readonly bus: BusClient,
  ) {}

  @Get('templates')
  templates(@Caller() caller: Principal): { items: AdminTemplateView[] } {
    const items = this.challenges.list(caller).map((template) => {
      const { name } = template.metadata;
      return adminTemplateView(template, this.instances.ofTemplate(name), this.catalog.availability(name, Date.now()));
    });
    return { items };
  }

  @Get('instances/:name/logs')
  async logs(@Param('name') name: string, @RequestId() requestId: string): Promise<{ items: ContainerLog[] }> {
    return { items: await this.bus.request('kimo.instance-controller.logs', { name }, { requestId }) };
  }

  @Get('history')
  async history(@Query() query: unknown, @RequestId() requestId: string): Promise<{ items: InstanceEvent[] }> {
    return {
      items: await this.bus.request('kimo.adapter.history', parse(HistoryQuery, query, 'query'), { requestId }),
    };
  }

  @Get('undelivered')
  async undelivered(@RequestId() requestId: string): Promise<{ items: UndeliveredEvent[] }> {
    return { items: await this.bus.request('kimo.adapter.undelivered', {}, { requestId }) };
  }

  @Post('undelivered/:id/resend')
  @HttpCode(204)
  async resend(@Param('id') id: string, @RequestId() requestId: string): Promise<void> {
    await this.bus.request('kimo.adapter.resend', { id }, { requestId, timeoutMs: 25_000 });
  }

  @Get('shared-flags')
  async sharedFlags(@RequestId() requestId: string): Promise<{ items: SharedFlag[] }> {
    return { items: await this.bus.request('kimo.adapter.shared-flags', {}, { requestId }) };
  }
}
