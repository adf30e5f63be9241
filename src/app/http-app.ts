import 'reflect-metadata';
import type { DynamicModule, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { KeyGuard, type Keys } from '../modules/access/key.guard.js';
import { ProblemFilter, sendProblem } from '../api/problem-filter.js';
import { Problem } from '../api/problem.js';
import { LOGGER, SETTINGS } from '../api/tokens.js';
import { Validation } from '../api/validation.js';

const CONTENT_SECURITY_POLICY = {
  defaultSrc: "'self'",
  objectSrc: "'none'",
  baseUri: "'none'",
  formAction: "'self'",
  frameAncestors: "'none'",
};

/** The app, ready to `listen`. `root` must provide SETTINGS and LOGGER. */
export async function createHttpApp(root: Type | DynamicModule): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    requestTimeout: 60_000,
    return503OnClosing: false,
    // Node's limit on a request's head is the only one, so that any id fits.
    routerOptions: { maxParamLength: 16 * 1024 },
    frameworkErrors: (_error: Error, _request: unknown, reply: FastifyReply) =>
      sendProblem(reply, new Problem(400, 'The path is not percent-encoded properly; write a "%" in an id as "%25"')),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });

  // Any type is taken for JSON, since `curl -d` calls it a form. `Validation` reads it, once the key is checked.
  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });

  return app
    .useSecurityHeaders({
      contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
      xFrameOptions: { action: 'deny' },
      // The service speaks plain HTTP, so this is for whatever terminates TLS to decide.
      strictTransportSecurity: false,
    })
    .useGlobalGuards(new KeyGuard(app.get<Keys>(SETTINGS)))
    .useGlobalInterceptors(new Validation())
    .useGlobalFilters(new ProblemFilter(app.get<Logger>(LOGGER)));
}
