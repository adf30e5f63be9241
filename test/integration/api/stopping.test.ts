import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { isFree } from '../../../src/local/ports.js';
import { KEYS, startService } from '../../support/service.js';
import { until } from '../../support/until.js';

it('answers a request that is in flight at a stop, and does not wait for its connection to fall idle', async () => {
  const service = await startService();
  onTestFinished(() => service.close());
  const put = request(`${service.url}/v1/tenants/late`, {
    method: 'PUT',
    agent: new Agent({ keepAlive: true }),
    headers: { authorization: `Bearer ${KEYS.admin}`, expect: '100-continue' },
  });
  await once(put, 'continue');

  service.signal('SIGTERM');
  await until(() => isFree(Number(service.env.CALLBACKD_PORT)));
  const [reply] = await once(put.end('{}'), 'response');
  expect(reply.resume().statusCode).toBe(200);
  await until(() => !service.running, { timeoutMs: 20_000, what: 'callbackd to exit' });
  expect(await service.exited()).toBe(0);
});
