import { expect, it } from 'vitest';
import type { RecordPosition } from '../../../src/domain/callback/record.js';
import { EarlierRejections } from '../../../src/delivery/handlers/earlier-rejections.js';
import type { Ports } from '../../../src/delivery/ports.js';

it("asks the store once for each reading of a partition, and then only about records up to that partition's last rejection", async () => {
  const asked: (number | string)[] = [];
  let reading: object | undefined = {};
  let last = 7;
  const earlier = new EarlierRejections({
    commandPartitions: { names: () => ['requested:0'], readingOf: () => reading },
    rejections: {
      lastOffset: async () => (asked.push('last'), last),
      of: async ({ offset }: RecordPosition) => (asked.push(offset), []),
    },
  } as unknown as Ports);
  const read = (offset: number) => earlier.of({ topic: 'requested', partition: 0, offset, timestamp: 0 });

  await earlier.prepare();
  await read(7);
  expect([read(8), read(9)]).toEqual([undefined, undefined]);
  expect(asked.splice(0)).toEqual(['last', 7]);

  [reading, last] = [{}, 8];
  await Promise.all([read(8), read(9)]);
  expect(asked.splice(0)).toEqual(['last', 8]);

  reading = undefined;
  await read(10);
  expect(asked).toEqual([10]);
});
