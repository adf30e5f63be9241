import { describe, expect, it } from 'vitest';
import { startOf } from '../../../../src/contract/sources/checkpoint.js';
import type { Source } from '../../../../src/contract/sources/source.js';
import { DAY, HOUR } from '../../../../src/domain/text/duration.js';
import { RecordRefused } from '../../../../src/kafka/errors.js';
import { readInput } from '../../../../src/kafka/intake/read-input.js';
import { rejectedCopies } from '../../../../src/kafka/produce/rejected-copies.js';
import { Relay } from '../../../../src/kafka/sources/relay.js';
import { SourcePartition } from '../../../../src/kafka/sources/source-partition.js';
import { CheckpointKeeper } from '../../../../src/kafka/sources/start-offsets.js';
import { until } from '../../../support/until.js';

const NOW = 1_772_359_200_000;
const source: Source = { name: 'orders', topic: 'orders', format: 'plain', from: 'latest', id: { field: '/id' } };

function fetched(partition: SourcePartition, values: (string | null)[], timestamp = NOW) {
  const records = values.map((value, index) => {
    const offset = partition.position! + index;
    return { offset, timestamp, key: null, value: value === null ? null : Buffer.from(value), headers: [] };
  });
  partition.fill(records.values(), 1, NOW);
  return partition;
}
const events = (length: number) => Array.from({ length }, (_, id) => `{"id": ${id}}`);

describe('the relay', () => {
  function start(values: (string | null)[]) {
    const writes: { ids: string[]; resolve(refusals: unknown[]): void; reject(error: Error): void }[] = [];
    const rejections: { message: string; resolve(): void }[] = [];
    const counts: Record<string, number> = {};
    const failures: unknown[] = [];
    const ports = {
      write: (requests) =>
        new Promise<any>((resolve, reject) =>
          writes.push({ ids: requests.map(({ key }) => String(key)), resolve, reject }),
        ),
      reject: ({ message }) => new Promise<void>((resolve) => rejections.push({ message, resolve })),
      count: (_, result, records) => (counts[result] = (counts[result] ?? 0) + records),
    };
    const relay = new Relay({} as never, source, ports, { needsFetch() {}, failed: (error) => failures.push(error) });
    const partition = fetched(new SourcePartition('orders', 3, 10, NOW), values);
    relay.offer(partition);
    return { relay, partition, writes, rejections, counts, failures };
  }

  it('lets a record be committed only after its request and its rejected neighbours are written', async () => {
    const { partition, writes, rejections, counts } = start([...events(2), '{}', null]);
    (await until(() => writes[0])).resolve([undefined, new RecordRefused('it is refused')]);
    await until(() => rejections.length === 2);
    expect(rejections.map(({ message }) => message)).toEqual([
      'source orders, orders partition 3 offset 12: id is missing: the field /id is absent or empty',
      'source orders, orders partition 3 offset 11: it is refused; raise its max.message.bytes',
    ]);
    expect(partition.committable()).toBe(10);
    for (const rejection of rejections) rejection.resolve();
    await until(() => partition.committable() === 14);
    // The last record stands for a transaction's marker.
    expect(counts).toEqual({ relayed: 1, rejected: 2 });
  });

  it('has one write in flight for a partition, and takes no more once it is stopped', async () => {
    const { relay, partition, writes } = start(events(1200));
    await until(() => writes[0]);
    relay.offer(partition);
    writes[0].resolve([]);
    await until(() => writes[1]);
    const stopped = relay.stop();
    writes[1].resolve([]);
    await stopped;
    expect(writes.flatMap(({ ids }) => ids)).toEqual(Array.from({ length: 1000 }, (_, id) => String(id)));
    expect(partition.committable()).toBe(1010);
  });

  it('commits nothing past a slice that has failed', async () => {
    const { partition, writes, failures } = start(events(600));
    (await until(() => writes[0])).reject(new Error('a bug'));
    await until(() => failures.length);
    expect([partition.committable(), fetched(partition, events(1)).peek()]).toEqual([10, undefined]);
  });
});

it("does not take a source's rejected event for a command when its copy is produced to requested", () => {
  const value = Buffer.from('{"action": "cancel", "id": "pay-1"}');
  const record = { topic: 'orders', partition: 0, offset: 1, timestamp: NOW, key: null, value, headers: [] };
  const copiedBack = (more: object) => {
    const [copy] = rejectedCopies({ reason: 'invalid', message: 'no tenant' }, { ...record, ...more });
    return readInput({ ...record, ...copy, topic: 'requested' }, undefined).kind;
  };
  expect([copiedBack({}), copiedBack({ source: 'orders' })]).toEqual(['command', 'rejection']);
});

describe("a source's partition", () => {
  const end = (offset: number, time: number, stable = offset) => ({ offset, stable, time });

  it('does not commit an offset of a topic that has been created again meanwhile', () => {
    const partition = fetched(new SourcePartition('orders', 0, 10, NOW), events(2));
    const slice = partition.take();
    partition.startAt(0, NOW);
    slice.finish();
    expect(partition.committable()).toBe(0);
  });

  it('is an hour overdue after an hour of downtime, and not at all once it has caught up', () => {
    const partition = fetched(new SourcePartition('orders', 0, 0, NOW), events(2), NOW - HOUR);
    partition.sawEnd(end(2, NOW));
    const slice = partition.take();
    expect(partition.waitingSince()).toBe(NOW - HOUR);
    slice.finish();
    expect(partition.waitingSince()).toBe(Infinity);
  });

  it('does not count the time by which a producer has backdated an event', () => {
    const partition = new SourcePartition('orders', 0, 0, NOW);
    partition.sawEnd(end(0, NOW + 1000));
    fetched(partition, events(1), NOW - DAY).sawEnd(end(1, NOW + 2000));
    partition.take();
    expect(partition.waitingSince()).toBe(NOW + 1000);
  });

  it('is overdue behind an open transaction', () => {
    const partition = new SourcePartition('orders', 0, 5, NOW);
    partition.sawEnd(end(5, NOW + 1000));
    for (const time of [NOW + 2000, NOW + HOUR]) partition.sawEnd(end(9, time, 5));
    expect(partition.waitingSince()).toBe(NOW + 1000);
  });
});

describe("a source's checkpoint", () => {
  it('takes the place of from, and a partition that is newer than it is read whole', () => {
    expect(startOf(source, undefined, 0)).toBe('latest');
    expect(startOf(source, { since: NOW }, 9)).toBe(NOW);
    expect([1, 2].map((partition) => startOf(source, { since: NOW, partitions: 2 }, partition))).toEqual([
      NOW,
      'earliest',
    ]);
  });

  it('moves only once the group has passed where the topic ended, and follows a topic that was created again', async () => {
    const saved: unknown[] = [];
    const keeper = new CheckpointKeeper(source, 'group', {
      advance: (_, checkpoint) => saved.push(checkpoint),
    } as never);
    const update = (now: number, end: number, committed: number) => {
      const at = (offset: number) => async () => [{ topic: 'orders', partition: 0, offset }];
      const client = { listOffsets: at(end), committedOffsets: at(committed), findCoordinator: async () => 1 };
      return keeper.update(client as never, [{ partition: 0, leader: 1 }] as never, now);
    };
    await update(NOW, 100, 50);
    await update(NOW + 1, 200, 99);
    expect(saved).toEqual([]);
    await update(NOW + 2, 300, 100);
    await update(NOW + 3, 5, 5);
    await update(NOW + 4, 5, 5);
    expect(saved).toEqual([NOW, NOW + 3].map((time) => ({ since: time - DAY, partitions: 1 })));
  });
});
