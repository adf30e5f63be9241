import { fileURLToPath } from 'node:url';
import send from '@fastify/send';
import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Operation } from '../../api/operation.js';
import { noSuchRoute, Problem } from '../../api/problem.js';

const FILES = fileURLToPath(new URL('../../console', import.meta.url));
/** The console's pages. All are served as index.html, and the console's router reads the path. */
const PAGE = /^\/(?:$|(?:callbacks|destinations|rejections|replays|tenants)(?:\/|$))/;
const FILE = /^\/(?:assets\/[\w.-]+|licenses\.md)$/;

@Controller()
export class ConsoleController {
  @Get('*')
  @Operation({ id: 'getConsole', summary: 'The console', scope: 'none', replies: { 200: null }, unlisted: true })
  async serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const [path = ''] = request.url.split('?');
    const isFile = FILE.test(path);
    // For an unknown path a browser gets the console's own "not found" page, and any other client gets a problem.
    const isUnknown = !isFile && !PAGE.test(path);
    if (isUnknown && (path.startsWith('/v1') || !request.headers.accept?.includes('text/html')))
      throw noSuchRoute(request);

    const options = { root: FILES, index: false, acceptRanges: false, etag: false, lastModified: false };
    // An asset's name holds the hash of its content, so it can be cached for good.
    const caching = path.startsWith('/assets/') ? { maxAge: '1y', immutable: true } : { cacheControl: false };
    const file = await send(request.raw, isFile ? path : '/index.html', { ...options, ...caching });
    if (file.type !== 'file') {
      throw isFile ? noSuchRoute(request) : new Problem(404, 'The console has not been built; run `npm run build`');
    }
    await reply
      .code(isUnknown ? 404 : file.statusCode)
      .headers(file.headers)
      .send(file.stream);
  }
}
