import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

const HOST = '127.0.0.1';

/** A host and a port, as Kafka's protocol writes a broker's address. */
function brokerAddress(port: number): Buffer {
  const bytes = Buffer.alloc(HOST.length + 4, HOST);
  bytes.writeInt32BE(port, HOST.length);
  return bytes;
}

/**
 * A TCP proxy in front of the tests' MongoDB or Kafka, with which one test can make a shared server look stopped or
 * hung. Kafka's replies name the broker's own port, so that is replaced by the proxy's.
 */
export async function startStoreProxy(storePort: number) {
  const sockets = new Set<Socket>();
  let state: 'up' | 'stopped' | 'hung' = 'up';

  const server = createServer((client) => {
    if (state === 'stopped') return void client.resetAndDestroy();
    const store = connect(storePort, HOST);
    for (const [from, to] of [
      [client, store],
      [store, client],
    ]) {
      sockets.add(from);
      from.on('data', (chunk: Buffer) => to.write(from === store ? withOwnPort(chunk) : chunk));
      from.on('error', () => {}).on('close', () => (sockets.delete(from), to.destroy()));
      if (state === 'hung') from.pause();
    }
  });
  await once(server.listen(0, HOST), 'listening');
  const { port } = server.address() as AddressInfo;
  const [advertised, own] = [brokerAddress(storePort), brokerAddress(port)];

  function withOwnPort(chunk: Buffer): Buffer {
    for (let at = chunk.indexOf(advertised); at >= 0; at = chunk.indexOf(advertised, at + 1)) own.copy(chunk, at);
    return chunk;
  }
  function become(next: typeof state) {
    state = next;
    for (const socket of sockets) socket[({ up: 'resume', hung: 'pause', stopped: 'destroy' } as const)[next]]();
  }
  return {
    address: `${HOST}:${port}`,
    become,
    close() {
      become('stopped');
      server.close();
    },
  };
}
