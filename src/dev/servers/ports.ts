import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// These ports are below the range for outgoing connections, one of which could otherwise take a restarting server's
// port.
const LOWEST = 10_000;
const HIGHEST = 32_000;

const given = new Set<number>();

/** Returns a loopback port that nothing listens on, which is `preferred` if that is free. */
export async function freePort(preferred?: number): Promise<number> {
  for (let port = preferred ?? randomInt(LOWEST, HIGHEST); ; port = randomInt(LOWEST, HIGHEST)) {
    if (given.has(port)) continue;
    given.add(port);
    if (await isFree(port)) return port;
  }
}

export function isFree(port: number, host = LOOPBACK): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer();
    probe.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    probe.listen(port, host, () => probe.close(() => resolve(true)));
  });
}
