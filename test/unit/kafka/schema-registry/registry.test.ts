import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Registry } from '../../../../src/kafka/schema-registry/registry.js';
import { type Reply, startReceiver } from '../../../support/receiver.js';

it('treats a reply that is cut off, or that never ends, as an outage of the registry, and asks again', async () => {
  const body = JSON.stringify({ schema: '"int"' });
  const server = await startReceiver();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => (vi.useRealTimers(), server.close()));
  server.url(
    '/schemas/ids/1',
    (_, response) => void response.write(body.slice(0, 5), () => response.destroy()),
    (_, response) => void response.write(body.slice(0, 5), () => vi.advanceTimersByTime(5000)),
    { body },
  );
  const registry = new Registry({ schemaRegistryUrl: server.origin });

  await expect(registry.schema(1)).rejects.toThrow('aborted; check CALLBACKD_SCHEMA_REGISTRY_URL');
  await expect(registry.schema(1)).rejects.toThrow('no answer in 5000 ms');
  expect(await registry.schema(1)).toHaveProperty('format');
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
    const registry: Registry = new Registry({ schemaRegistryUrl: server.origin }, clock);
    return { registry, clock, problems, server };
  }

  it('is polled for while a registry node lags, and the wait is reported as a problem', async () => {
    const { registry, problems } = await lagging(15_000);
    await registry.schema(7);
    expect(registry.cached(7)).toHaveProperty('format');
    expect([...problems]).toEqual([undefined, expect.stringContaining('the registry has no schema 7')]);
    expect(registry.problem()).toBeUndefined();
  });

  it('is waited for in the same way if it is a reference that is missing, which the reason names', async () => {
    const { registry, clock, server } = await lagging();
    server.url('/schemas/ids/7', json({ schema: '"a.B"', references: [{ name: 'a.B', subject: 'a/b', version: 2 }] }));
    expect(await registry.schema(7)).toEqual({ unusable: expect.stringContaining('has no version 2 of a/b') });
    expect(Math.floor(clock.time / 1000)).toBe(20);
    expect(server.requests[1].url).toBe('/subjects/a%2Fb/versions/2?deleted=true');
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
    expect(await askAgain()).toHaveProperty('format');
  });

  it('holds records up for about a minute in all if each names a different id, and gets the full wait again later', async () => {
    const { registry, clock } = await lagging(600_000);
    for (let id = 1; id <= 30; id++) expect(await registry.schema(id)).toHaveProperty('unusable');
    expect(clock.time).toBeLessThan(75_000);
    clock.time = 590_000;
    expect(await registry.schema(31)).toHaveProperty('format');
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
