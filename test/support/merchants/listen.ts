import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';

/** Starts any server on a free loopback port. `sockets` holds every connection that it has accepted. */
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
