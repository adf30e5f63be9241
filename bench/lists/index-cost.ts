import type { Store } from '../../src/domain/ports.js';
import { printTable } from '../../src/cli/output/table.js';
import { print } from '../../src/cli/output/terminal.js';
import { statesOf } from '../../src/mongo/callbacks/documents.js';
import type { Mongo } from '../../src/mongo/mongo.js';
import { SEARCH_INDEXES } from '../../src/mongo/search/indexes.js';
import { meter } from '../rig/meter.js';
import { store } from './callbacks.js';
import { median } from '../result.js';

const ROUNDS = 3;
const LOADS = { 'delivered at once': [200], 'delivered at the second attempt': [500, 200] };

/** Adds callbacks to the `stored` ones, `size` in each round: first with the search indexes, then without. */
export async function measureIndexCost(
  mongo: Mongo,
  callbacks: Store,
  pids: number[],
  stored: number,
  size: number,
): Promise<void> {
  const states = statesOf(mongo);
  const names = Object.values(SEARCH_INDEXES).map((key) => Object.entries(key).flat().join('_'));
  // A round pays for writing its own pages to disk, and not for those of the round before.
  const checkpoint = (): Promise<unknown> => mongo.db.admin().command({ fsync: 1 });
  await checkpoint();
  const [stats] = await states.aggregate([{ $collStats: { storageStats: {} } }]).toArray();
  const sizes = stats?.storageStats.indexSizes as Record<string, number>;
  print(
    `Search indexes: ${Object.keys(SEARCH_INDEXES)
      .map((name, index) => `${name} ${Math.round(sizes[names[index]!]! / 2 ** 20)} MiB`)
      .join(', ')}`,
  );

  const rows = [];
  for (const indexes of ['with', 'without']) {
    if (indexes === 'without') for (const name of names) await states.dropIndex(name);
    for (const [load, replies] of Object.entries(LOADS)) {
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        const write = (): Promise<unknown> =>
          store(callbacks, [stored, (stored += size)], () => replies).then(checkpoint);
        rounds.push(await meter({ mongodb: pids, driver: [process.pid], service: [], kafka: [] }, write));
      }
      rows.push([
        load,
        indexes,
        Math.round(median(rounds.map(({ seconds }) => size / seconds))),
        Math.round(median(rounds.map(({ cpuMs }) => (1000 * cpuMs.mongodb) / size))),
        Math.round(median(rounds.map(({ otherShare }) => 100 * otherShare))),
      ]);
    }
  }
  printTable(['CALLBACKS', 'SEARCH INDEXES', 'STORED A SECOND', 'MONGOD µS EACH', 'OTHER WORK %'], rows);
}
