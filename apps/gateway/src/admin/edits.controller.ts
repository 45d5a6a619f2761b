import { Body, Controller, HttpCode, HttpStatus, Param, Put } from '@nestjs/common';
import { ApiNoContentResponse, ApiTags } from '@nestjs/swagger';
import { BusClient } from '@kimo/bus';
import { Access } from '../auth/access-level';
import { RequestId } from '../auth/authenticated-request';
import { ApiRoute } from '../openapi/api.decorators';
import { PauseDto, RoundEndDto } from './admin-requests.dto';

/** The gateway may write neither templates nor sets, so it asks the lifecycle controller for these two changes. */
@Controller('api/v1/admin')
@Access('admin')
@ApiTags('admins')
export class EditsController {
  constructor(private readonly bus: BusClient) {}

  @Put('templates/:name/paused')
  @HttpCode(HttpStatus.NO_CONTENT)
  @ApiRoute('Pauses or resumes new starts of a template. Live instances stay.')
  @ApiNoContentResponse({ description: 'No Content' })
  async pauseTemplate(
    @Param('name') template: string,
    @Body() { paused }: PauseDto,
    @RequestId() requestId: string,
  ): Promise<void> {
    await this.bus.request('kimo.lifecycle-controller.pause', { template, paused }, { requestId });
  }

  @Put('sets/:name/end')
  @HttpCode(HttpStatus.NO_CONTENT)
  @ApiRoute("Moves a round's end. The expiry of its instances follows.")
  @ApiNoContentResponse({ description: 'No Content' })
  async moveRoundEnd(
    @Param('name') set: string,
    @Body() { endAt }: RoundEndDto,
    @RequestId() requestId: string,
  ): Promise<void> {
    await this.bus.request('kimo.lifecycle-controller.move-round-end', { set, endAt }, { requestId });
  }
}
