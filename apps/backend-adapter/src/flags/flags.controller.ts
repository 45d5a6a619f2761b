import { Body, Controller, HttpCode, Post, Req, UseGuards } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { parse } from '@kimo/http';
import { AdminToken } from '../auth/admin-token';
import { Submission } from './submission';
import { type Outcome, Submissions } from './submissions';

@Controller('api/v1/flags')
@UseGuards(AdminToken)
export class FlagsController {
  constructor(private readonly submissions: Submissions) {}

  @Post('verify')
  @HttpCode(200)
  verify(@Body() body: unknown, @Req() { id }: FastifyRequest): Promise<Outcome> {
    return this.submissions.verify(parse(Submission, body), id);
  }
}
