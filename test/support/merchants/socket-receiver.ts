import { createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './listen.js';

export const CLOSE = (socket: Socket) => void socket.end();
export const RESET = (socket: Socket) => void socket.resetAndDestroy();

/** Text and bytes are sent, a number is a wait in milliseconds, and a function is given the socket. */
export type SocketStep = string | Buffer | number | ((socket: Socket) => void | Promise<void>);

/** Sends `bytes` again and again, for as long as the socket is writable. */
export function endlessly(bytes: string, everyMs = 0): SocketStep {
  return async (socket) => {
    while (socket.writable) {
      await new Promise((written) => socket.write(bytes, written));
      await sleep(everyMs);
    }
  };
}

export function reply(status: number, body: string | Buffer = '', headers: Record<string, string> = {}): Buffer {
  const lines = Object.entries({ 'Content-Length': Buffer.byteLength(body), ...headers }).map((pair) =>
    pair.join(': '),
  );
  return Buffer.concat([Buffer.from(`HTTP/1.1 ${status} X\r\n${lines.join('\r\n')}\r\n\r\n`), Buffer.from(body)]);
}

/**
 * Answers each request with raw bytes, and leaves the socket open. `onReuse` is the script for all but a connection's
 * first request.
 */
export async function startSocketReceiver(steps: SocketStep[], onReuse = steps) {
  const requests: Buffer[] = [];

  async function answer(socket: Socket, script: SocketStep[]) {
    for (const step of script) {
      if (typeof step === 'number') await sleep(step);
      else if (typeof step === 'function') await step(socket);
      else socket.write(step);
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    let bytes = Buffer.alloc(0);
    let script = steps;
    socket.on('data', (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      const headEnd = bytes.indexOf('\r\n\r\n');
      const length = Number(/^content-length: (\d+)/im.exec(bytes.toString('latin1', 0, headEnd))?.[1] ?? 0);
      if (headEnd < 0 || bytes.length < headEnd + 4 + length) return;
      requests.push(bytes);
      bytes = Buffer.alloc(0);
      void answer(socket, script);
      script = onReuse;
    });
  });
  return { ...(await listen(server)), requests };
}
