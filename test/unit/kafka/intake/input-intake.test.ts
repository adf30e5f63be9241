import { describe, expect, it } from 'vitest';
import { causeOf } from '../../../../src/domain/callback/record.js';
import { INPUT_BOUNDS, InputIntake } from '../../../../src/kafka/intake/input-intake.js';
import { readInput, rawRecordOf } from '../../../../src/kafka/intake/read-input.js';
import type { FetchedRecord } from '../../../../src/kafka/record-batch/read.js';
import { fetched, record, settled, signals, T0 } from '../records.js';

const request = { url: 'https://shop.example/notify', body: 'paid' };
const avro = Buffer.from([0, 0, 0, 0, 7, 2]);

function intakeOf(cluster: object = {}) {
  const handed: Record<string, any>[] = [];
  const input = (input, source) => new Promise<void>((finish) => handed.push({ ...input, source, finish }));
  const intake = new InputIntake(
    { waitFor() {}, ...cluster },
    { input, room: () => 1024, isReadyForInput: () => true },
    signals,
  );
  function run() {
    for (let isMoving = true; isMoving;) {
      isMoving = intake.read(T0);
      while (intake.step()) isMoving = true;
    }
    return handed;
  }
  return { intake, run };
}

describe('the intake of requests', () => {
  it('skips a tombstone, and commits past it', async () => {
    const { intake, run } = intakeOf();
    const partition = fetched('requested', [request, null]);
    intake.offer(partition);
    expect([run().length, partition.committable()]).toEqual([1, 0]);
    run()[0].finish();
    await settled();
    expect(partition.committable()).toBe(2);
  });

  it('stops at its bound of records, and counts only the unfinished', async () => {
    const { intake, run } = intakeOf();
    intake.offer(
      fetched(
        'requested',
        Array.from({ length: INPUT_BOUNDS.running + 5 }, (_, n) => ({ ...request, tenant: `t${n}` })),
      ),
    );
    expect(run()).toHaveLength(INPUT_BOUNDS.running);
    run()[100].finish();
    await settled();
    expect(run()).toHaveLength(INPUT_BOUNDS.running + 1);
  });

  it('gives one tenant half of its bound of bytes', () => {
    const { intake, run } = intakeOf();
    const partition = fetched('requested', Array(100).fill(Buffer.alloc(2 ** 21, 'x')));
    intake.offer(partition);
    run();
    const [backfill] = partition.activeBackfills();
    backfill.fill(
      Array.from({ length: 100 }, (_, offset) => record(offset, Buffer.alloc(2 ** 21, 'x'))).values(),
      1,
      T0,
    );
    intake.offer(backfill);
    expect(run()).toHaveLength(16);
  });

  it('holds a partition in order while a schema is fetched, and no other', async () => {
    const [schemas, answers] = [new Map(), [] as (() => void)[]];
    const schema = (id) => new Promise((done) => answers.push(() => done(schemas.set(id, { fields: () => request }))));
    const { intake, run } = intakeOf({ registry: { cached: (id) => schemas.get(id), schema } });
    const places = () => run().map(({ source }) => `${source.partition}:${source.offset}`);
    intake.offer(fetched('requested', [request, avro, request], 0));
    intake.offer(fetched('requested', [request], 1));
    expect(places()).toEqual(['0:0', '1:0']);
    answers[0]();
    await settled();
    expect(places()).toEqual(['0:0', '1:0', '0:1', '0:2']);
  });

  it('names the setting when Avro comes and no registry is set', () => {
    const { intake, run } = intakeOf();
    intake.offer(fetched('requested', [avro]));
    expect(run()[0].rejection).toMatchObject({
      reason: 'undecodable',
      message: expect.stringContaining('CALLBACKD_SCHEMA_REGISTRY_URL'),
    });
  });
});

describe('a record', () => {
  const source = (more: Partial<FetchedRecord>, now = T0) => rawRecordOf('requested', 0, record(3, request, more), now);
  const idOf = (more: Partial<FetchedRecord>, now = T0) => (readInput(source(more, now), undefined) as any).request.id;
  const header = (name: string, value: string | null) => [name, value === null ? null : Buffer.from(value)] as never;

  it('takes its id from the last header of that name that has a value', () => {
    expect(idOf({ headers: [header('id', 'a'), header('id', 'b'), header('id', null)] })).toBe('b');
  });

  it('with no id gets the same one each time it is read, and another in a topic made again', () => {
    expect(idOf({}, T0 + 5000)).toBe(idOf({ headers: [header('id', '')] }));
    expect(idOf({ timestamp: T0 + 1 })).not.toBe(idOf({}));
  });

  it.each([-1, 0, T0 / 1000, T0 * 1000])('with the timestamp %d counts from when it is read', (timestamp) => {
    expect(source({ timestamp }, T0 + 7).timestamp).toBe(T0 + 7);
    expect(causeOf(source({ timestamp }, T0 + 7))).toBe(causeOf(source({ timestamp }, T0 + 9)));
  });

  it('keeps only a well-formed traceparent', () => {
    const good = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
    expect(source({ headers: [header('traceparent', good)] }).traceparent).toBe(good);
    expect(source({ headers: [header('traceparent', `${good}\r\nx: y`)] }).traceparent).toBeUndefined();
  });

  it('keeps no more memory alive than its own bytes take', () => {
    const kept = source({ key: Buffer.from('order-1'), headers: [header('id', 'a')] });
    const { body } = (readInput(kept, undefined) as any).request;
    const all: Buffer[] = [kept.key, kept.value, kept.headers[0][1], body];
    expect(all.map(String)).toEqual(['order-1', JSON.stringify(request), 'a', 'paid']);
    expect(all.map(({ buffer }) => buffer.byteLength)).toEqual(all.map(({ length }) => length));
  });

  it("may change an address only on the API's own topic", () => {
    const command = record(0, { action: 'retry', id: 'a', url: request.url });
    const kindOn = (topic: string) => readInput(rawRecordOf(topic, 0, command, T0), undefined).kind;
    expect([kindOn('requested'), kindOn('internal.command')]).toEqual(['rejection', 'command']);
  });
});
