import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { freePort, LOOPBACK } from '../../src/dev/servers/ports.js';

type Listener = (index: number, response: ServerResponse) => void;

/** HTTP servers on loopback. Each has a port of its own, and so is a destination of its own. */
export class Receivers {
  private readonly listeners = new Map<string, Listener>();
  private readonly servers: Server[];

  private constructor(private readonly ports: number[]) {
    this.servers = ports.map(() => createServer({ keepAliveTimeout: 60_000 }, this.handle));
  }

  static async start(count: number): Promise<Receivers> {
    const ports: number[] = [];
    while (ports.length < count) ports.push(await freePort());
    const receivers = new Receivers(ports);
    await receivers.open();
    return receivers;
  }

  /**
   * Returns a function that gives the URL of each of a flow's callbacks. They are spread round-robin over the servers.
   */
  route(flow: string, listener: Listener): (index: number) => string {
    this.listeners.set(flow, listener);
    return (index) => `http://${LOOPBACK}:${this.ports[index % this.ports.length]}/${flow}/${index}`;
  }

  async open(): Promise<void> {
    await Promise.all(
      this.servers.map((server, index) =>
        once(server.listen({ host: LOOPBACK, port: this.ports[index], backlog: 4096 }), 'listening'),
      ),
    );
  }

  /** Connections are refused until `open` is called again. */
  close(): void {
    for (const server of this.servers) server.close().closeAllConnections();
  }

  private readonly handle = (request: IncomingMessage, response: ServerResponse): void => {
    const [, flow = '', index] = (request.url ?? '').split('/');
    request.resume().on('end', () => this.listeners.get(flow)?.(Number(index), response));
  };
}
