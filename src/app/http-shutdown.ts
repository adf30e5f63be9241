import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const LOOK_EVERY_MS = 1000;
/** How long a client may keep a stopping server waiting, for the rest of its request or to take the reply. */
const GRACE_MS = 2000;

/**
 * Returns a function that runs `close` so that no client can hold it up. A closing server waits for every connection
 * that is not idle, and no longer applies its own time-outs to them.
 */
export function watchConnections(server: Server): (close: () => Promise<void>) => Promise<void> {
  const latestReplies = new Map<Socket, ServerResponse | undefined>();
  server.on('connection', (socket: Socket) => {
    latestReplies.set(socket, undefined);
    socket.once('close', () => latestReplies.delete(socket));
  });
  server.on('request', ({ socket }, reply: ServerResponse) => {
    latestReplies.set(socket, reply);
    // A connection that is kept alive must not keep its last request's body in memory.
    reply.once('finish', () => latestReplies.get(socket) === reply && latestReplies.set(socket, undefined));
  });

  return async (close) => {
    const stoppingSince = Date.now();
    const lastAtWork = new Map<Socket, number>();
    const timer = setInterval(() => {
      for (const [socket, reply] of latestReplies) {
        if (reply?.req.complete && !reply.headersSent) lastAtWork.set(socket, Date.now());
        else if (Date.now() - (lastAtWork.get(socket) ?? stoppingSince) >= GRACE_MS) socket.destroy();
      }
    }, LOOK_EVERY_MS);
    // A connection that is busy now would otherwise be kept alive after its reply.
    server.keepAliveTimeout = 1;
    await close().finally(() => clearInterval(timer));
  };
}
