import { Controller, Get, Param, Query, StreamableFile } from '@nestjs/common';
import { ApiOkResponse, ApiTags } from '@nestjs/swagger';
import { BusClient } from '@kimo/bus';
import { Access } from '../auth/access-level';
import { RequestId } from '../auth/authenticated-request';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { CaptureFileService } from './capture-file.service';
import { ConnectionPageDto, ConnectionsQueryDto } from './recordings.dto';

const PCAPNG = 'application/x-pcapng';

/** What the router recorded of an instance. The instance may have ended. */
@Controller('api/v1/admin/instances/:name')
@Access('admin')
@ApiTags('admins')
export class RecordingsController {
  constructor(
    private readonly bus: BusClient,
    private readonly captureFile: CaptureFileService,
  ) {}

  @Get('connections')
  @ApiRoute("An instance's connections through the router, oldest first.")
  @ApiJsonResponse(ConnectionPageDto)
  listConnections(
    @Param('name') name: string,
    @Query() { after }: ConnectionsQueryDto,
    @RequestId() requestId: string,
  ): Promise<ConnectionPageDto> {
    return this.bus.request('kimo.adapter.connections', { name, after }, { requestId });
  }

  @Get('capture')
  @ApiRoute("The traffic of an instance's connections, as pcapng. Flags in it are not masked.")
  @ApiOkResponse({ description: 'OK', content: { [PCAPNG]: { schema: { type: 'string', format: 'binary' } } } })
  async getCapture(@Param('name') name: string, @RequestId() requestId: string): Promise<StreamableFile> {
    const file = await this.captureFile.open(name, requestId);
    const disposition = `attachment; filename="${encodeURIComponent(name)}.pcapng"`;
    return new StreamableFile(file, { type: PCAPNG, disposition });
  }
}
