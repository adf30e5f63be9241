import { type ArgumentsHost, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { isOutage, isQueryTimeout } from '../mongo/driver/errors.js';
import { SEARCH_TIME_MS } from '../mongo/page.js';
import { noSuchRoute, Problem } from './problem.js';

/** Answers whatever is thrown, by a route or by the framework, with a problem document. */
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    const request = http.getRequest<FastifyRequest>();
    const problem = problemOf(error, request);
    if (problem.status === 500) {
      this.logger.error({ err: error, method: request.method, route: request.routeOptions.url }, 'route failed');
    }
    sendProblem(http.getResponse<FastifyReply>(), problem);
  }
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
  if (problem.status === 408) reply.header('connection', 'close');
  if (problem.status === 429 || problem.status === 503) reply.header('retry-after', 2);
  if (problem.retryAfterSeconds !== undefined) reply.header('retry-after', problem.retryAfterSeconds);
  void reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem));
}

function problemOf(error: unknown, request: FastifyRequest): Problem {
  if (error instanceof Problem) return error;
  if (isQueryTimeout(error)) {
    return new Problem(503, `The search took over ${SEARCH_TIME_MS / 1000} s; narrow it, or try again shortly`);
  }
  if (isOutage(error)) return new Problem(503, 'MongoDB is not answering; try again shortly');
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return noSuchRoute(request);
  if (status !== undefined && status < 500) return new Problem(status, (error as Error).message);
  return new Problem(500, "Something went wrong in the service; the cause is in the service's log");
}
