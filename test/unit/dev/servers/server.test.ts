import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { freePort, LOOPBACK } from '../../../../src/dev/servers/ports.js';
import { Server, Servers } from '../../../../src/dev/servers/server.js';
import { scratchFolder } from '../../../support/scratch.js';

const server = (script: string) =>
  new Server({
    name: 'The server',
    command: 'sh',
    args: ['-c', script],
    logFile: join(scratchFolder(), 'server.log'),
    readyText: 'ready',
  });
const STAYS_UP = 'echo ready; exec sleep 600';

describe('a local server', () => {
  it('can be started again after a stop', async () => {
    const node = server(STAYS_UP);
    await node.start();
    const first = node.pid!;
    await node.stop();
    expect(() => process.kill(first, 0)).toThrow('ESRCH');

    await node.start();
    expect(process.kill(node.pid!, 0)).toBe(true);
    await node.kill();
  });

  it('reports its exit, with the end of its log', async () => {
    const node = server(`echo low on disk; ${STAYS_UP}`);
    await node.start();
    const ended = node.ended();
    await node.kill();
    expect(await ended).toMatch(/^The server has stopped.*server\.log:\nlow on disk/);
  });

  it('that does not start says why, and the other nodes of its cluster are stopped', async () => {
    const good = server(STAYS_UP);
    const cluster = new Servers([good, server('echo the disk is full; exit 1')]);
    await expect(cluster.start()).rejects.toThrow(/did not start.*\nthe disk is full/);
    expect(() => process.kill(good.pid!, 0)).toThrow('ESRCH');
  });
});

describe('a free port', () => {
  it('is the preferred one only while that is free, and is never given twice', async () => {
    const listeners = [createServer(), createServer()];
    await Promise.all(listeners.map((listener) => once(listener.listen(0, LOOPBACK), 'listening')));
    const [taken, freed] = listeners.map((listener) => (listener.address() as AddressInfo).port);
    await once(listeners[1].close(), 'close');

    expect(await freePort(taken)).not.toBe(taken);
    expect(await freePort(freed)).toBe(freed);
    expect(await freePort(freed)).not.toBe(freed);
    listeners[0].close();
  });
});
