import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Registry } from '../../../src/kafka/avro/registry.js';

it('takes a reply that is cut off for an outage of the registry, and asks again', async () => {
  const body = JSON.stringify({ schema: '"int"' });
  let calls = 0;
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', 'application/json');
    if (url === '/subjects') response.end('[]');
    else if (++calls > 1) response.end(body);
    else response.write(body.slice(0, 5), () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  const registry = new Registry(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  const first = registry.schema(1).catch((error: unknown) => error);
  const [, response] = await once(server, 'request');
  await once(response, 'close');
  // Lets the client read the headers.
  await sleep(50);
  await vi.advanceTimersByTimeAsync(5000);

  expect(await first).toMatchObject({ message: expect.stringContaining('no answer in 5000 ms') });
  expect(await registry.schema(1)).toHaveProperty('decode');
});
