import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Registry } from '../../../../src/kafka/schema-registry/registry.js';
import { type Reply, startReceiver } from '../../../support/receiver.js';

it('treats a reply that is cut off as an outage of the registry, and asks again', async () => {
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

describe.each([404, 403])('an id for which the registry answers %i', (status) => {
  const json = (body: unknown): Reply => ({
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

  /** Time passes only while the registry's client sleeps. Every schema appears at `knownAt`. */
  async function lagging(knownAt = Infinity, subjects = json([])) {
    const clock = {
      time: 0,
      now: () => clock.time,
      random: Math.random,
      after(ms: number, task: () => void) {
        clock.time += ms;
        problems.add(registry.problem());
        task();
        return () => {};
      },
    };
    const problems = new Set<string | undefined>();
    const server = await startReceiver({
      otherwise: () => (clock.time < knownAt ? status : json({ schema: '"int"' })),
    });
    onTestFinished(() => server.close());
    server.url('/subjects', subjects);
    const registry: Registry = new Registry(server.origin, clock);
    return { registry, clock, problems };
  }

  it('is polled for while a registry node lags, and the wait is reported as a problem', async () => {
    const { registry, problems } = await lagging(15_000);
    await registry.schema(7);
    expect(registry.cached(7)).toHaveProperty('decode');
    expect([...problems]).toEqual([undefined, expect.stringContaining('the registry has no schema 7')]);
    expect(registry.problem()).toBeUndefined();
  });

  it('is unusable after 20 s, however many partitions wait for it', async () => {
    const { registry, clock } = await lagging();
    await Promise.all([registry.schema(7), registry.schema(7)]);
    expect(registry.cached(7)).toEqual({ unusable: expect.stringContaining('the registry has no schema 7') });
    expect(Math.floor(clock.time / 1000)).toBe(20);
    expect(registry.problem()).toBeUndefined();
  });

  it('is not waited for again when it leaves the cache, and is found if it has appeared by then', async () => {
    const { registry, clock } = await lagging(60_000);
    const askAgain = () => ((registry as any).schemas.clear(), registry.schema(7));
    await registry.schema(7);
    const gaveUpAt = clock.time;
    expect(await askAgain()).toHaveProperty('unusable');
    expect(clock.time).toBe(gaveUpAt);
    clock.time = 60_000;
    expect(await askAgain()).toHaveProperty('decode');
  });

  it('holds records up for about a minute in all if each names a different id, and gets the full wait again later', async () => {
    const { registry, clock } = await lagging(600_000);
    for (let id = 1; id <= 30; id++) expect(await registry.schema(id)).toHaveProperty('unusable');
    expect(clock.time).toBeLessThan(75_000);
    clock.time = 590_000;
    expect(await registry.schema(31)).toHaveProperty('decode');
  });

  it('counts as an outage if every path gets that status, which is reported until consumers stop asking', async () => {
    const { registry, clock } = await lagging(Infinity, status);
    for (; clock.time < 60_000; clock.time += 5000) await expect(registry.schema(7)).rejects.toThrow(String(status));
    expect(registry.cached(7)).toBeUndefined();
    expect(registry.problem()).toMatch(/CALLBACKD_SCHEMA_REGISTRY_URL/);
    clock.time += 15_000;
    expect(registry.problem()).toBeUndefined();
  });

  it('is waited for no longer once the registry is closed', async () => {
    const { registry } = await lagging();
    const waiting = registry.schema(7);
    registry.close();
    await expect(waiting).rejects.toThrow('closed');
  });
});
