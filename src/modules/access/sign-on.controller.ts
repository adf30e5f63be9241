import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Operation } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import type { Settings } from '../../config/settings.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import type { SignInFailure } from './access.schemas.js';
import { Cookies } from './cookies.js';
import { SignOnService } from './sign-on.service.js';

const REDIRECT = { scope: 'none', replies: { 303: null }, unlisted: true } as const;
/** A path with its query, short enough that its cookie fits in the 4 KiB that nginx allows for a reply's headers. */
const CONSOLE_PAGE = /^\/[!"$-~]{0,1000}$/;

@Controller('auth')
export class SignOnController {
  constructor(
    @Inject(SignOnService) private readonly signOn: SignOnService,
    @Inject(Cookies) private readonly cookies: Cookies,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'publicUrl' | 'oidcIssuer'>,
  ) {}

  @Get('sign-in')
  @Operation({ id: 'beginSignOn', summary: 'Go to the identity provider', ...REDIRECT })
  async begin(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const asked = this.queryOf(request).get('next') ?? '';
    const next = CONSOLE_PAGE.test(asked) ? asked : '/';
    const begun = await this.signOn.begin(next);
    if (typeof begun === 'string') return this.toConsole(reply, next, begun);
    this.cookies.setSignIn(reply, begun.pending);
    await reply.redirect(begun.url.href, 303);
  }

  @Get('callback')
  @Operation({ id: 'finishSignOn', summary: 'Come back from the identity provider', ...REDIRECT })
  async finish(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const query = this.queryOf(request);
    const pending = this.cookies.takeSignIn(reply, query.get('state') ?? '');
    if (!pending) return this.toConsole(reply, '/', 'expired');
    const result = await this.signOn.finish(query, pending);
    if (typeof result === 'string') return this.toConsole(reply, pending.next, result);
    this.cookies.setSession(reply, result);
    return this.toConsole(reply, pending.next);
  }

  private queryOf(request: FastifyRequest): URLSearchParams {
    if (!this.settings.oidcIssuer) throw new Problem(404, 'Single sign-on is off; CALLBACKD_OIDC_ISSUER turns it on');
    return new URL(request.url, this.settings.publicUrl).searchParams;
  }

  /** `page` starts with a slash, so the address stays on the console's own origin. */
  private async toConsole(reply: FastifyReply, page: string, failure?: SignInFailure): Promise<void> {
    await reply.redirect(`${this.settings.publicUrl}${page}${failure ? `#sign-in=${failure}` : ''}`, 303);
  }
}
