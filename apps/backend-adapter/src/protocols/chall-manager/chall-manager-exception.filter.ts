import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ProblemCode } from '@kimo/contracts';
import { refusalOf } from '@kimo/http';
import { Logger } from '@kimo/service';
import { asJsonObject, asString } from '../../json-object';
import { AlreadyExistsError } from './already-exists.error';

type Status = readonly [http: number, grpc: number];

const ALREADY_EXISTS: Status = [409, 6];
const STATUS_OF: Readonly<Record<ProblemCode, Status>> = {
  invalid_request: [400, 3],
  payload_too_large: [400, 3],
  unauthenticated: [401, 16],
  forbidden: [403, 7],
  not_found: [404, 5],
  quota_exceeded: [429, 8],
  no_capacity: [429, 8],
  rate_limited: [429, 8],
  lifetime_exhausted: [400, 9],
  template_paused: [400, 9],
  instance_ended: [400, 9],
  pow_required: [400, 9],
  internal_error: [500, 13],
  backend_unavailable: [503, 14],
  cluster_unavailable: [503, 14],
};

/** The plugin names the team and the challenge in the path, or for a launch in the body. */
function logFieldsOf({ params, body }: FastifyRequest): Record<string, string | undefined> {
  const { sourceId, challengeId, id } = { ...asJsonObject(body), ...asJsonObject(params) };
  return { team: asString(sourceId), challenge: asString(challengeId ?? id) };
}

/** Sends errors in Chall-Manager's format. CTFd turns an error without `code`, `message` and `details` into a 500. */
@Catch()
export class ChallManagerExceptionFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const requestId = reply.request.id;
    const known = error instanceof AlreadyExistsError ? error : refusalOf(error, this.logger, requestId);
    const [status, code] = 'code' in known ? STATUS_OF[known.code] : ALREADY_EXISTS;
    if (status === 401) reply.header('www-authenticate', 'Basic realm="kimo"');
    // The plugin shows players a fixed text, so the log is where an organiser finds the reason.
    if (status !== 401 && reply.request.method !== 'GET')
      this.logger.info(`refused a request from CTFd: ${known.message}`, { ...logFieldsOf(reply.request), requestId });
    reply.status(status).send({ code, message: known.message, details: [] });
  }
}
