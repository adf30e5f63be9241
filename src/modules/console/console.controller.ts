import { fileURLToPath } from 'node:url';
import send from '@fastify/send';
import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Operation } from '../../api/operation.js';
import { noSuchRoute, Problem } from '../../api/problem.js';

const FILES = fileURLToPath(new URL('../../console', import.meta.url));
/** The console's pages. Each is the same file, whose script reads the address. */
const PAGE = /^\/(?:$|(?:callbacks|destinations|rejections|replays|tenants)(?:\/|$))/;
const FILE = /^\/(?:assets\/[\w.-]+|licenses\.md)$/;

@Controller()
export class ConsoleController {
  @Get('*')
  @Operation({ id: 'getConsole', summary: 'The console', scope: 'none', replies: { 200: null }, unlisted: true })
  async serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const [path = ''] = request.url.split('?');
    const isFile = FILE.test(path);
    // A browser that has lost its way gets the console's own "not found". A probe with a slip in its path must fail.
    const isLost = !isFile && !PAGE.test(path);
    if (isLost && (path.startsWith('/v1') || !request.headers.accept?.includes('text/html')))
      throw noSuchRoute(request);

    const options = { root: FILES, index: false, acceptRanges: false, etag: false, lastModified: false };
    // An asset's name holds the hash of its content.
    const caching = path.startsWith('/assets/') ? { maxAge: '1y', immutable: true } : { cacheControl: false };
    const file = await send(request.raw, isFile ? path : '/index.html', { ...options, ...caching });
    if (file.type !== 'file') {
      throw isFile ? noSuchRoute(request) : new Problem(404, 'The console has not been built; run `npm run build`');
    }
    await reply
      .code(isLost ? 404 : file.statusCode)
      .headers(file.headers)
      .send(file.stream);
  }
}
