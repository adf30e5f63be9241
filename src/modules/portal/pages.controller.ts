import { fileURLToPath } from 'node:url';
import { Controller, Get, Inject, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Operation, type OperationSpec } from '../../api/operation.js';
import { noSuchRoute, Problem } from '../../api/problem.js';
import { sendBuiltFile } from '../../api/built-files.js';
import type { PortalConfig } from '../../config/portal.js';
import { PORTAL_CONFIG } from '../infrastructure/config.module.js';
import type { BrandView } from './account/account.schemas.js';

const FILES = fileURLToPath(new URL('../../portal', import.meta.url));

const file = (id: string): OperationSpec => ({
  id,
  summary: 'A file of the portal',
  scope: 'none',
  replies: { 200: null },
  unlisted: true,
});

/** Serves the portal's built files. They are the same for everyone, so they need no session. */
@Controller()
export class PagesController {
  constructor(@Inject(PORTAL_CONFIG) private readonly config: PortalConfig) {}

  /** The page's addresses are relative, so they need the slash. A browser keeps the fragment across a redirect. */
  @Get('portal')
  @Operation(file('getPortalWithoutSlash'))
  async redirect(@Res() reply: FastifyReply): Promise<void> {
    await reply.redirect('portal/', 302);
  }

  @Get('portal/*')
  @Operation(file('getPortalFile'))
  async serve(@Param('*') path: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (path === '') return this.servePage(reply);
    const isServed = /^(?:assets\/[\w.-]+|licenses\.md)$/.test(path) && (await sendBuiltFile(reply, FILES, `/${path}`));
    if (!isServed) throw noSuchRoute(request);
  }

  @Get('portal/brand.json')
  @Operation(file('getPortalBrand'))
  brand(): BrandView {
    const { name = null, logo = null, color = null } = this.config;
    return { name, logo, color };
  }

  /** This is the service's only reply that may be framed. */
  private async servePage(reply: FastifyReply): Promise<void> {
    const { frameAncestors, logo = '' } = this.config;
    const logoOrigin = logo.startsWith('http') ? ` ${new URL(logo).origin}` : '';
    const policy = [
      "default-src 'self'",
      `img-src 'self' data:${logoOrigin}`,
      "object-src 'none'",
      "base-uri 'none'",
      "form-action 'self'",
      `frame-ancestors ${frameAncestors.join(' ') || "'none'"}`,
    ];
    reply.header('content-security-policy', policy.join(';'));
    if (frameAncestors.length > 0) reply.raw.removeHeader('x-frame-options');
    if (!(await sendBuiltFile(reply, FILES, '/index.html')))
      throw new Problem(404, 'The portal has not been built; run `npm run build`');
  }
}
