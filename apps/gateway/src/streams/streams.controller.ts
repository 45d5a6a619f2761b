import { Body, Controller, Get, HttpCode, HttpStatus, Param, Post, Query } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiExcludeController } from '@nestjs/swagger';
import { BusClient } from '@kimo/bus';
import { STREAM_PAGE_BYTES, type StreamList, type StreamPage } from '@kimo/contracts';
import { Access } from '../auth/access-level';
import { RequestId } from '../auth/authenticated-request';
import { AppendToStreamDto, ClearStreamDto, ReadStreamQueryDto, SkipDeliveredDto } from './stream-requests.dto';

// A page is thousands of writes. This stays below the 30 s that the `kimo` command waits.
const timeoutMs = 25_000;

/**
 * The routes behind `kimo backup`, `kimo restore` and `kimo export`. They show what JetStream stores, which may change
 * with a release, so they are not part of the documented API.
 */
@Controller('api/v1/admin/streams')
@Access('admin')
@ApiExcludeController()
export class StreamsController {
  constructor(private readonly bus: BusClient) {}

  @Get()
  listStreams(@RequestId() requestId: string): Promise<StreamList> {
    return this.bus.request('kimo.adapter.streams', {}, { requestId });
  }

  @Get(':stream/messages')
  readStream(
    @Param('stream') stream: string,
    @Query() { after = '0' }: ReadStreamQueryDto,
    @RequestId() requestId: string,
  ): Promise<StreamPage> {
    return this.bus.request('kimo.adapter.read-stream', { stream, after: Number(after) }, { requestId, timeoutMs });
  }

  @Post(':stream/clear')
  @HttpCode(HttpStatus.NO_CONTENT)
  async clearStream(
    @Param('stream') stream: string,
    @Body() { firstSequence }: ClearStreamDto,
    @RequestId() requestId: string,
  ): Promise<void> {
    await this.bus.request('kimo.adapter.clear-stream', { stream, firstSequence }, { requestId, timeoutMs });
  }

  @Post(':stream/messages')
  @HttpCode(HttpStatus.NO_CONTENT)
  @RouteConfig({ bodyLimit: 2 * STREAM_PAGE_BYTES })
  async appendToStream(
    @Param('stream') stream: string,
    @Body() { items }: AppendToStreamDto,
    @RequestId() requestId: string,
  ): Promise<void> {
    await this.bus.request('kimo.adapter.append-to-stream', { stream, items }, { requestId, timeoutMs });
  }

  @Post('skip-delivered')
  @HttpCode(HttpStatus.NO_CONTENT)
  async skipDelivered(@Body() { upTo }: SkipDeliveredDto, @RequestId() requestId: string): Promise<void> {
    await this.bus.request('kimo.adapter.skip-delivered', { upTo }, { requestId, timeoutMs });
  }
}
