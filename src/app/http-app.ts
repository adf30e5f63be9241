import 'reflect-metadata';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { sendProblem } from '../api/problem.filter.js';
import { Problem } from '../api/problem.js';
import { Lifecycle } from '../modules/infrastructure/lifecycle.module.js';
import { trackConnections } from './http-shutdown.js';
import { withoutBasePath } from '../config/base-path.js';

const CONTENT_SECURITY_POLICY = {
  defaultSrc: "'self'",
  objectSrc: "'none'",
  baseUri: "'none'",
  formAction: "'self'",
  frameAncestors: "'none'",
};

/** Creates the Nest application on Fastify, ready to `listen`. */
export async function createHttpApp(root: DynamicModule, basePath = ''): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    requestTimeout: 60_000,
    return503OnClosing: false,
    rewriteUrl: ({ url = '/' }) => withoutBasePath(url, basePath),
    // As high as Node's own limit on a request's headers, so that any id fits in a path.
    routerOptions: { maxParamLength: 16 * 1024 },
    frameworkErrors: (_error: Error, _request: unknown, reply: FastifyReply) =>
      sendProblem(reply, new Problem(400, 'The path is not percent-encoded properly; write a "%" in an id as "%25"')),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });

  // Fastify reads no body. `ValidationInterceptor` does, after the key has been checked, and parses it as JSON
  // whatever its content type, since `curl -d` labels JSON as a form.
  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });

  const closeGracefully = trackConnections(app.getHttpServer());
  app.get(Lifecycle).onStop('http', () => closeGracefully(() => app.close()));

  return app.useSecurityHeaders({
    contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
    xFrameOptions: { action: 'deny' },
    // The service speaks plain HTTP, so this is for whatever terminates TLS to decide.
    strictTransportSecurity: false,
  });
}
