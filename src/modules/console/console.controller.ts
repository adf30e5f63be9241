import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import { escapeAttribute } from 'entities/escape';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { sendBuiltFile } from '../../api/built-files.js';
import { Operation } from '../../api/operation.js';
import { noSuchRoute, Problem } from '../../api/problem.js';
import { basePathOf } from '../../config/base-path.js';
import type { Settings } from '../../config/settings.js';
import { SETTINGS } from '../infrastructure/config.module.js';

const FILES = fileURLToPath(new URL('../../console', import.meta.url));
/** The console's pages. All are served as index.html, and the console's router reads the path. */
const PAGE = /^\/(?:$|(?:audit|callbacks|destinations|erasures|keys|rejections|replays|tenants)(?:\/|$))/;
const FILE = /^\/(?:assets\/[\w.-]+|licenses\.md)$/;

@Controller()
export class ConsoleController {
  constructor(@Inject(SETTINGS) private readonly settings: Pick<Settings, 'publicUrl' | 'oidcIssuer'>) {}

  @Get('*')
  @Operation({ id: 'getConsole', summary: 'The console', scope: 'none', replies: { 200: null }, unlisted: true })
  async serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const [path = ''] = request.url.split('?');
    if (FILE.test(path)) {
      if (await sendBuiltFile(reply, FILES, path)) return;
      throw noSuchRoute(request);
    }
    // For an unknown path a browser gets the console's own "not found" page, and any other client gets a problem.
    const isUnknown = !PAGE.test(path);
    if (isUnknown && (path.startsWith('/v1') || !request.headers.accept?.includes('text/html')))
      throw noSuchRoute(request);

    const page = await this.page();
    await reply
      .code(isUnknown ? 404 : 200)
      .type('text/html; charset=utf-8')
      .send(page);
  }

  /** The built page has relative addresses. They are made absolute here, since it is served at every depth. */
  private async page(): Promise<string> {
    const html = await readFile(join(FILES, 'index.html'), 'utf8').catch(() => {
      throw new Problem(404, 'The console has not been built; run `npm run build`');
    });
    const { publicUrl, oidcIssuer } = this.settings;
    const basePath = escapeAttribute(basePathOf(this.settings));
    const signOnUrl = escapeAttribute(oidcIssuer ? `${publicUrl}/auth/sign-in` : '');
    return html
      .replaceAll('="./', `="${basePath}/`)
      .replace('<html', `<html data-base-path="${basePath}" data-sign-on-url="${signOnUrl}"`);
  }
}
