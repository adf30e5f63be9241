import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';

/** Puts any server on a free port of loopback. `sockets` holds each connection that it has had. */
export async function listen(server: Server, scheme = 'http') {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `${scheme}://127.0.0.1:${port}`,
    sockets,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
