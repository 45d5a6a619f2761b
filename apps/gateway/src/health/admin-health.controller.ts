import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Access } from '../auth/access-level';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { AdminHealthDto } from './health.dto';
import { HealthService } from './health.service';

@Controller('api/v1/admin/health')
@Access('admin')
@ApiTags('admins')
export class AdminHealthController {
  constructor(private readonly health: HealthService) {}

  @Get()
  @ApiRoute("The health issues with their details, JetStream's storage, and the events that wait.")
  @ApiJsonResponse(AdminHealthDto)
  getAdminHealth(): Promise<AdminHealthDto> {
    return this.health.getAdminView();
  }
}
