import { Controller, Delete, Get, HttpCode, Inject, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Caller } from '../../api/caller.js';
import { Operation } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import type { Principal } from '../../domain/access/principal.js';
import { callerSchema, type CallerView } from './access.schemas.js';
import { bearerKeyOf, refuseOtherOrigins } from './authenticator.js';
import { Cookies } from './cookies.js';
import { SessionsService } from './sessions.service.js';

/** These routes serve the console alone, so the OpenAPI document leaves them out. */
@Controller('v1/session')
export class SessionsController {
  constructor(
    @Inject(SessionsService) private readonly sessions: SessionsService,
    @Inject(Cookies) private readonly cookies: Cookies,
  ) {}

  @Get()
  @Operation({
    id: 'getSession',
    summary: 'Who is signed in',
    scope: 'read',
    worksWithoutMongo: true,
    replies: { 200: callerSchema },
    unlisted: true,
  })
  get(@Caller() { kind, name, role }: Principal): CallerView {
    return { kind, name, role };
  }

  @Post()
  @HttpCode(204)
  @Operation({
    id: 'startSession',
    summary: 'Exchange a key for a cookie',
    scope: 'read',
    replies: { 204: null },
    unlisted: true,
  })
  async start(
    @Caller() caller: Principal,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    const key = bearerKeyOf(request);
    // A session that could start another would have no absolute limit.
    if (key === undefined) throw new Problem(403, 'Only an API key can start a session');
    this.cookies.setSession(reply, await this.sessions.startWithKey(caller, key));
  }

  @Delete()
  @HttpCode(204)
  @Operation({ id: 'endSession', summary: 'Sign out', scope: 'none', replies: { 204: null }, unlisted: true })
  async end(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    refuseOtherOrigins(request);
    // This comes first, so that the browser loses the cookie even if MongoDB is away.
    this.cookies.clearSession(reply);
    const session = this.cookies.session(request);
    if (session) await this.sessions.end(session);
  }
}
