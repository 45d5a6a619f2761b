import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Access } from '../auth/access-level';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { HealthDto } from './health.dto';
import { HealthService } from './health.service';

@Controller('api/v1/health')
@Access('public')
@ApiTags('players')
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Get()
  @ApiRoute('Whether the cluster, the bus and the backend answer, and what else is wrong.', { security: [] })
  @ApiJsonResponse(HealthDto)
  getHealth(): Promise<HealthDto> {
    return this.health.getPublicView();
  }
}
