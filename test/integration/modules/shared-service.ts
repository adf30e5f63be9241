import { afterAll, beforeAll, expect } from 'vitest';
import { problemSchema } from '../../../src/api/problem.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { type Service, startService } from '../../support/service.js';
import { until } from '../../support/until.js';

export let service: Service;
export let receiver: Receiver;

/** Starts one service and one receiver for the calling test file, and for the suites that it imports. */
export function useService(options: () => Parameters<typeof startService>[0] = () => ({})) {
  beforeAll(async () => {
    [service, receiver] = await Promise.all([startService(options()), startReceiver()]);
  });
  afterAll(() => Promise.all([service?.close(), receiver?.close()]));
}

export const keyless = () => service.api.withKey();

export const pathOf = (id: string, tenant: string, action = '') =>
  `/v1/callbacks/${encodeURIComponent(id)}${action && `/${action}`}?tenant=${encodeURIComponent(tenant)}`;

/** Sends a request and waits for its outcome. */
export async function ended(request: Record<string, unknown>) {
  const { status, body } = await service.api.post('/v1/callbacks', request);
  expect(status, body.detail).toBe(202);
  return service.outcome(body);
}

/** Returns the reply's body, after checking its status and that it has the schema's fields and no others. */
export function checkedBody(schema, reply, status = 200) {
  expect(reply.status, reply.text).toBe(status);
  expect(schema.parse(reply.body)).toEqual(reply.body);
  return reply.body;
}

/** GETs a path under /v1, and checks the reply against the schema. */
export const read = async (schema, path: string) => checkedBody(schema, await service.api.get(`/v1/${path}`));

/** Repeats `read` until the reply's body satisfies `holds`. */
export const readUntil = (schema, path: string, holds) =>
  until(async () => [await read(schema, path)].find(holds), { everyMs: 250, what: `${path} to show ${holds}` });

export function expectProblem(reply, status: number, detail: string | RegExp = '') {
  expect(checkedBody(problemSchema, reply, status)).toMatchObject({ status, detail: expect.stringMatching(detail) });
  expect(reply.headers.get('content-type')).toContain('application/problem+json');
}
