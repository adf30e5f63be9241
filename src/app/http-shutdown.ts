import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const CHECK_EVERY_MS = 1000;
/** How long a client may keep a stopping server waiting, to send the rest of its request or to read the reply. */
const GRACE_MS = 2000;

/**
 * A closing server waits for every connection that is not idle, and no longer applies its time-outs to them, so one
 * stalled client could block the shutdown. The returned function runs `close`, and meanwhile destroys the connections
 * that are waiting for their client. Those with a route still at work are left to finish.
 */
export function trackConnections(server: Server): (close: () => Promise<void>) => Promise<void> {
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
    const lastBusyAt = new Map<Socket, number>();
    const timer = setInterval(() => {
      for (const [socket, reply] of latestReplies) {
        if (reply?.req.complete && !reply.headersSent) lastBusyAt.set(socket, Date.now());
        else if (Date.now() - (lastBusyAt.get(socket) ?? stoppingSince) >= GRACE_MS) socket.destroy();
      }
    }, CHECK_EVERY_MS);
    // A connection that is busy now would otherwise be kept alive after its reply.
    server.keepAliveTimeout = 1;
    await close().finally(() => clearInterval(timer));
  };
}
