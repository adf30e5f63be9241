import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { isFree } from '../../../src/dev/servers/ports.js';
import { KEYS, startService } from '../../support/service.js';
import { until } from '../../support/until.js';

it('answers a call that is in flight at SIGTERM, and exits without waiting for kept-alive connections or stalled clients', async () => {
  const service = await startService();
  onTestFinished(() => service.close());
  const port = Number(service.env.CALLBACKD_PORT);
  const upload = 'POST /v1/callbacks HTTP/1.1\r\nhost: callbackd\r\ncontent-length: 1000000\r\n';
  for (const sent of ['', upload, `${upload}\r\n[`, `${upload}authorization: Bearer ${KEYS.admin}\r\n\r\n[`]) {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    await once(socket, 'connect');
    socket.write(sent);
  }
  const put = request(`${service.url}/v1/tenants/late`, {
    method: 'PUT',
    agent: new Agent({ keepAlive: true }),
    headers: { authorization: `Bearer ${KEYS.admin}`, expect: '100-continue' },
  });
  await once(put, 'continue');

  service.signal('SIGTERM');
  await until(() => isFree(port));
  const [reply] = await once(put.end('{}'), 'response');
  expect(reply.resume().statusCode).toBe(200);
  await until(() => !service.running, { timeoutMs: 20_000, what: 'callbackd to exit' });
  expect(await service.exited()).toBe(0);
});
