import { Body, Controller, Delete, Get, HttpCode, HttpStatus, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiNoContentResponse, ApiTags } from '@nestjs/swagger';
import { Forbidden, type Principal } from '@kimo/backend';
import { Caller } from '../auth/authenticated-request';
import { ApiJsonResponse, ApiListResponse, ApiRoute } from '../openapi/api.decorators';
import { InstanceReader } from './instance-reader.service';
import { ExtendInstanceDto, ListInstancesQueryDto, waitMsOf, WaitQueryDto } from './instance-requests.dto';
import { InstanceWaiter } from './instance-waiter.service';
import { InstanceWriter } from './instance-writer.service';
import { InstanceDto } from './instance.dto';

/** The routes for existing instances. `POST /instances` is in start/start.controller.ts. */
@Controller('api/v1/instances')
@ApiTags('players')
export class InstancesController {
  constructor(
    private readonly reader: InstanceReader,
    private readonly writer: InstanceWriter,
    private readonly waiter: InstanceWaiter,
  ) {}

  @Get()
  @ApiRoute("The caller's instances and the shared ones. An admin sees all.")
  @ApiListResponse(InstanceDto)
  async listInstances(
    @Caller() caller: Principal,
    @Query() query: ListInstancesQueryDto,
  ): Promise<{ items: InstanceDto[] }> {
    return { items: await this.reader.listViews(caller, query) };
  }

  @Get(':name')
  @ApiRoute('One instance.')
  @ApiJsonResponse(InstanceDto)
  async getInstance(
    @Caller() caller: Principal,
    @Param('name') name: string,
    @Query() query: WaitQueryDto,
  ): Promise<InstanceDto> {
    return this.waiter.viewOnceStartedOrEnded(await this.reader.get(caller, name), waitMsOf(query));
  }

  @Delete(':name')
  @HttpCode(HttpStatus.NO_CONTENT)
  @ApiRoute('Stops an instance.')
  @ApiNoContentResponse({ description: 'No Content' })
  stopInstance(@Caller() caller: Principal, @Param('name') name: string): Promise<void> {
    return this.writer.stop(caller, name);
  }

  @Patch(':name/extend')
  @ApiRoute('Sets its expiry to one ttl from now, within maxLifetime and its round.')
  @ApiJsonResponse(InstanceDto)
  async extendInstance(
    @Caller() caller: Principal,
    @Param('name') name: string,
    @Body() { ttl }: ExtendInstanceDto,
  ): Promise<InstanceDto> {
    // The check is here and not in the writer, because platforms may choose a ttl too.
    if (ttl && !caller.admin) throw new Forbidden('Only admins may choose a ttl.');
    return this.reader.toView(await this.writer.extend(caller, name, ttl));
  }

  @Post(':name/reset')
  @HttpCode(HttpStatus.OK)
  @ApiRoute('Replaces its pods with new ones of the newest revision, at the same address.')
  @ApiJsonResponse(InstanceDto)
  async resetInstance(
    @Caller() caller: Principal,
    @Param('name') name: string,
    @Query() query: WaitQueryDto,
  ): Promise<InstanceDto> {
    return this.waiter.viewOnceStartedOrEnded(await this.writer.reset(caller, name), waitMsOf(query));
  }
}
