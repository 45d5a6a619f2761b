import { createParamDecorator, type CustomDecorator, type ExecutionContext, SetMetadata } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Principal } from '@kimo/backend';

/** `start` is `player`, with the platform asked about the template that the body names. */
export type AccessLevel = 'open' | 'player' | 'start' | 'admin';
export const ACCESS = 'kimo:access';

export type AuthenticatedRequest = FastifyRequest & {
  principal?: Principal;
  /** Whether the platform has agreed to the template that the body names. */
  templateCleared?: boolean;
};

/** Without it, a route needs a player. */
export function Access(level: AccessLevel): CustomDecorator {
  return SetMetadata(ACCESS, level);
}

export const Caller: () => ParameterDecorator = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<AuthenticatedRequest>().principal,
);

export const RequestId: () => ParameterDecorator = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<FastifyRequest>().id,
);
