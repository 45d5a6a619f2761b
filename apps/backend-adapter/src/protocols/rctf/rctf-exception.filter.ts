import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { PROBLEM_STATUS } from '@kimo/contracts';
import { refusalOf } from '@kimo/http';
import { Logger } from '@kimo/service';
import { asJsonObject, asString } from '../../json-object';

/** Sends errors in rCTF's format. rCTF ignores the status, and shows the message to the player. */
@Catch()
export class RctfExceptionFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const { code, message } = refusalOf(error, this.logger, reply.request.id);
    const { teamId, challengeIntegrationId } = asJsonObject(reply.request.body) ?? {};
    const fields = { team: asString(teamId), challenge: asString(challengeIntegrationId), requestId: reply.request.id };
    // A POST only reads, and rCTF's page repeats it every few seconds.
    if (code !== 'unauthenticated' && reply.request.method !== 'POST')
      this.logger.info(`refused a request from rCTF: ${message}`, fields);
    reply.status(PROBLEM_STATUS[code]).send({ kind: 'instancerError', message });
  }
}
