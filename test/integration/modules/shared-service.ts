import { afterAll, beforeAll, expect } from 'vitest';
import { problemSchema } from '../../../src/api/problem.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { type Service, startService } from '../../support/service.js';

export let service: Service;
export let receiver: Receiver;

/** One service and one receiver, for all the tests of the file that calls it. */
export function useService(options: () => Parameters<typeof startService>[0] = () => ({})) {
  beforeAll(async () => {
    [service, receiver] = await Promise.all([startService(options()), startReceiver()]);
  });
  afterAll(() => Promise.all([service?.close(), receiver?.close()]));
}

export const pathOf = (id: string, tenant: string, action = '') =>
  `/v1/callbacks/${encodeURIComponent(id)}${action && `/${action}`}?tenant=${encodeURIComponent(tenant)}`;

/** Sends a request and waits for its outcome. */
export async function ended(request: Record<string, unknown>) {
  const { status, body } = await service.api.post('/v1/callbacks', request);
  expect(status, body.detail).toBe(202);
  return service.outcome(body);
}

/** The reply's body, which must hold all that the schema says and nothing more. */
export function fitting(schema, reply, status = 200) {
  expect(reply.status, reply.text).toBe(status);
  expect(schema.parse(reply.body)).toEqual(reply.body);
  return reply.body;
}

export function expectProblem(reply, status: number, detail: string | RegExp = '') {
  expect(fitting(problemSchema, reply, status)).toMatchObject({ status, detail: expect.stringMatching(detail) });
  expect(reply.headers.get('content-type')).toContain('application/problem+json');
}
