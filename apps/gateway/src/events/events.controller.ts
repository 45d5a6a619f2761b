import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Principal } from '@kimo/backend';
import { Caller } from '../auth/access';
import { Feeds } from './feeds';

@Controller('api/v1')
export class EventsController {
  constructor(private readonly feeds: Feeds) {}

  @Get('events')
  events(@Caller() caller: Principal, @Res() reply: FastifyReply): void {
    this.feeds.open(caller, reply);
  }
}
