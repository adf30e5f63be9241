import send from '@fastify/send';
import type { FastifyReply } from 'fastify';

/** Sends a file that Vite has built into `root`. Returns false, and sends nothing, if there is no such file. */
export async function sendBuiltFile(reply: FastifyReply, root: string, path: string): Promise<boolean> {
  const options = { root, index: false, acceptRanges: false, etag: false, lastModified: false };
  // An asset's name holds the hash of its content, so it can be cached for good.
  const caching = path.startsWith('/assets/') ? { maxAge: '1y', immutable: true } : { cacheControl: false };
  const file = await send(reply.request.raw, path, { ...options, ...caching });
  if (file.type !== 'file') return false;
  await reply.headers(file.headers).send(file.stream);
  return true;
}
