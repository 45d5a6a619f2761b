import { Body, Controller, Get, HttpCode, HttpStatus, Param, Post, Query } from '@nestjs/common';
import { ApiNoContentResponse, ApiTags } from '@nestjs/swagger';
import type { Principal } from '@kimo/backend';
import { BusClient } from '@kimo/bus';
import { durationMs } from '@kimo/primitives';
import { Access } from '../auth/access-level';
import { Caller, RequestId } from '../auth/authenticated-request';
import { ApiJsonResponse, ApiListResponse, ApiRoute } from '../openapi/api.decorators';
import { ActivityQueryDto, HistoryQueryDto, LogsQueryDto, ResetOutdatedDto } from './admin-requests.dto';
import {
  ActivityDto,
  AdminTemplateDto,
  BulkResetDto,
  ContainerLogDto,
  HistoryPageDto,
  SharedFlagDto,
  TeamDto,
  UndeliveredEventDto,
} from './admin-responses.dto';
import { AdminTemplatesService } from './admin-templates.service';
import { BulkResetService } from './bulk-reset.service';

/** The organisers' routes. Most of them forward the request over the bus to the service that has the data. */
@Controller('api/v1/admin')
@Access('admin')
@ApiTags('admins')
export class AdminController {
  constructor(
    private readonly templates: AdminTemplatesService,
    private readonly bulkReset: BulkResetService,
    private readonly bus: BusClient,
  ) {}

  @Get('templates')
  @ApiRoute('Every template, with its readiness, pool and capacity.')
  @ApiListResponse(AdminTemplateDto)
  listAdminTemplates(@Caller() caller: Principal): { items: AdminTemplateDto[] } {
    return { items: this.templates.listViews(caller) };
  }

  @Get('activity')
  @ApiRoute('Live instances, starts, failures and start times, as a whole and in 60 steps.')
  @ApiJsonResponse(ActivityDto)
  getActivity(@Query() { window = '1h' }: ActivityQueryDto, @RequestId() requestId: string): Promise<ActivityDto> {
    return this.bus.request('kimo.adapter.activity', { windowMs: durationMs(window) }, { requestId });
  }

  @Post('reset-outdated')
  @HttpCode(HttpStatus.OK)
  @ApiRoute('Resets every live instance that runs an older revision. Ask again for any that it lists as failed.')
  @ApiJsonResponse(BulkResetDto)
  resetOutdated(
    @Caller() caller: Principal,
    @Body() { template }: ResetOutdatedDto,
    @RequestId() requestId: string,
  ): Promise<BulkResetDto> {
    return this.bulkReset.resetOutdated(caller, template, requestId);
  }

  @Get('instances/:name/logs')
  @ApiRoute("The end of an instance's logs, with flags masked, also after the instance has ended.")
  @ApiListResponse(ContainerLogDto)
  async getLogs(
    @Param('name') name: string,
    @Query() { container, previous, since }: LogsQueryDto,
    @RequestId() requestId: string,
  ): Promise<{ items: ContainerLogDto[] }> {
    const request = { name, container, since, previous: previous === 'true' };
    return { items: await this.bus.request('kimo.instance-controller.logs', request, { requestId }) };
  }

  @Get('history')
  @ApiRoute("A page of a team's newest events, oldest first.")
  @ApiJsonResponse(HistoryPageDto)
  getHistory(
    @Query() { team, limit, before }: HistoryQueryDto,
    @RequestId() requestId: string,
  ): Promise<HistoryPageDto> {
    const request = { team, ...(limit && { limit: Number(limit) }), ...(before && { before: Number(before) }) };
    return this.bus.request('kimo.adapter.history-page', request, { requestId });
  }

  @Get('teams')
  @ApiRoute('Every team that has events, with its name.')
  @ApiListResponse(TeamDto)
  async listTeams(@RequestId() requestId: string): Promise<{ items: TeamDto[] }> {
    return { items: await this.bus.request('kimo.adapter.teams', {}, { requestId }) };
  }

  @Get('undelivered')
  @ApiRoute('Events that the platform kept refusing.')
  @ApiListResponse(UndeliveredEventDto)
  async listUndelivered(@RequestId() requestId: string): Promise<{ items: UndeliveredEventDto[] }> {
    return { items: await this.bus.request('kimo.adapter.undelivered', {}, { requestId }) };
  }

  @Post('undelivered/:id/resend')
  @HttpCode(HttpStatus.NO_CONTENT)
  @ApiRoute('Sends one of them again.')
  @ApiNoContentResponse({ description: 'No Content' })
  async resendEvent(@Param('id') id: string, @RequestId() requestId: string): Promise<void> {
    await this.bus.request('kimo.adapter.resend', { id }, { requestId, timeoutMs: 25_000 });
  }

  @Get('shared-flags')
  @ApiRoute('Flags that somebody other than their owner submitted.')
  @ApiListResponse(SharedFlagDto)
  async listSharedFlags(@RequestId() requestId: string): Promise<{ items: SharedFlagDto[] }> {
    return { items: await this.bus.request('kimo.adapter.shared-flags', {}, { requestId }) };
  }
}
