// What callbackd relies on in MongoDB's driver beyond its documented behaviour. A new version of the driver must pass
// this. If it passes without src/mongo/driver/patch.ts, delete the patch.
import { connect, createServer, type Socket } from 'node:net';
import { MongoNetworkError } from 'mongodb';
import { Connection } from 'mongodb/lib/cmap/connection.js';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isOutage } from '../../../../src/mongo/driver/errors.js';
import { insertNew } from '../../../../src/mongo/driver/insert-new.js';
import { Mongo } from '../../../../src/mongo/mongo.js';
import { listen } from '../../../support/merchants/listen.js';
import { servers } from '../../../support/servers.js';
import { openDatabase } from '../database.js';

const mongo = await openDatabase();

/** More than the kernel's socket buffers hold, so that the driver has to wait for its socket to drain. */
const LARGE = { text: 'x'.repeat(15 * 1024 * 1024) };

/** The same database through a TCP relay, which calls `interfere` with each connection. */
async function throughRelay(interfere: (client: Socket) => void) {
  const [, host, port] = /([\w.-]+):(\d+)(?:[,/]|$)/.exec(servers.mongodbUrl)!;
  const server = createServer((client) => {
    const upstream = connect(Number(port), host).on('error', () => {});
    client.on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
    interfere(client);
  });
  const relay = await listen(server, 'mongodb');
  const relayed = new Mongo(`${relay.url}/${mongo.db.databaseName}?directConnection=true`, pino({ enabled: false }));
  onTestFinished(() => relayed.close().then(() => relay.close()));
  return relayed;
}

/** Stops reading the first connection that has sent 100 kB. */
function stallingOnce() {
  let hasStalled = false;
  return throughRelay((client) =>
    client.on('data', () => {
      if (hasStalled || client.bytesRead < 100_000) return;
      hasStalled = true;
      client.unpipe().pause();
    }),
  );
}

/** Drops a connection when an insert comes, so that the client gets no answer. */
function cutAtInsert() {
  return throughRelay((client) => client.on('data', (bytes) => bytes.includes('insert') && client.destroy()));
}

describe('the patched driver', () => {
  it(
    'fails a command whose connection closes during the write, so that it is retried',
    { timeout: 30_000 },
    async () => {
      const stalling = await stallingOnce();
      const things = stalling.db.collection('things');
      const errors: unknown[] = [];
      await stalling.retrying(() =>
        things.insertOne({ ...LARGE }, errors.length === 0 ? { socketTimeoutMS: 500 } : {}).catch((error) => {
          errors.push(error);
          throw error;
        }),
      );
      expect(errors).toEqual([expect.any(MongoNetworkError)]);
      expect(await things.countDocuments()).toBe(1);
    },
  );

  it('leaves no listener on a connection once a command has been written', async () => {
    const writeCommand = vi.spyOn(Connection.prototype, 'writeCommand');
    onTestFinished(() => writeCommand.mockRestore());
    for (let count = 0; count < 20; count++) await mongo.ping();

    const connections = writeCommand.mock.contexts;
    expect(connections.length).toBeGreaterThanOrEqual(20);
    // The driver may have one of its own.
    expect(Math.max(...connections.map((connection) => connection.listenerCount('close')))).toBeLessThanOrEqual(1);
  });
});

describe("a bulk write's error", () => {
  it('counts as an outage if the connection broke, but not if the server refused the write', async () => {
    const cut = await cutAtInsert();
    const twice = [{ _id: 1 }, { _id: 1 }];
    const failureOn = ({ db }: Mongo) =>
      db
        .collection<any>('twice')
        .insertMany(twice)
        .catch((error: Error) => error);

    const failures = [await failureOn(cut), await failureOn(mongo)];

    expect(failures).toMatchObject([{ name: 'MongoBulkWriteError' }, { name: 'MongoBulkWriteError' }]);
    expect(failures.map(isOutage)).toEqual([true, false]);
  });

  it('tells which documents existed already, unless the connection broke', async () => {
    const insertInto = ({ db }: Mongo, ...ids: number[]) =>
      insertNew(
        db.collection<any>('once'),
        ids.map((_id) => ({ _id })),
      );
    expect(await insertInto(mongo, 2)).toEqual([true]);
    expect(await insertInto(mongo, 1, 2, 3, 3)).toEqual([true, false, true, false]);
    await expect(insertInto(await cutAtInsert(), 3, 4)).rejects.toSatisfy(isOutage);
  });
});

it('connects at a later call if the server could not be reached at the first', async () => {
  let isUp = false;
  const late = await throughRelay((client) => isUp || client.destroy());

  await expect(late.ping()).rejects.toSatisfy(isOutage);
  isUp = true;
  await expect(late.ping()).resolves.toBeUndefined();
});
