import { Body, Controller, HttpCode, Post, Req, UseGuards } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { FlagSubmissionDto } from '@kimo/backend';
import type { FlagSubmissionResult } from '@kimo/contracts';
import { AdminTokenGuard } from '../auth/admin-token.guard';
import { FlagSubmissionService } from './flag-submission.service';

@Controller('api/v1/flags')
@UseGuards(AdminTokenGuard)
export class FlagsController {
  constructor(private readonly submissions: FlagSubmissionService) {}

  @Post('verify')
  @HttpCode(200)
  verify(@Body() submission: FlagSubmissionDto, @Req() request: FastifyRequest): Promise<FlagSubmissionResult> {
    return this.submissions.submit(submission, request.id);
  }
}
