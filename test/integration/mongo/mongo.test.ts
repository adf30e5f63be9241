import { connect, createServer } from 'node:net';
import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { noActivity } from '../../../src/domain/callback/activity.js';
import { ActivityStore } from '../../../src/mongo/collections/activity.js';
import { Mongo } from '../../../src/mongo/mongo.js';
import { isOutage } from '../../../src/mongo/driver/errors.js';
import { listen } from '../../support/merchants/listen.js';
import { servers } from '../../support/servers.js';
import { until } from '../../support/until.js';
import { openDatabase } from './database.js';

const mongo = await openDatabase();

/** The same database, through a relay that drops the connection when an insert comes. */
async function cutAtInsert() {
  const [, host, port] = /([\w.-]+):(\d+)(?:[,/]|$)/.exec(servers.mongodbUrl)!;
  const relay = createServer((client) => {
    const server = connect(Number(port), host);
    client.on('data', (bytes) => (bytes.includes('insert') ? client.destroy() : server.write(bytes)));
    client.on('close', () => server.destroy());
    server.pipe(client);
  });
  const listening = await listen(relay, 'mongodb');
  const cut = new Mongo(`${listening.url}/${mongo.db.databaseName}?directConnection=true`, pino({ enabled: false }));
  onTestFinished(() => cut.close().then(() => listening.close()));
  return cut;
}

it('reads and writes with a majority on the primary, whatever the URL says', () => {
  const url = 'mongodb://localhost/callbackd?readConcernLevel=local&w=1&readPreference=secondary';
  const { db } = new Mongo(url, pino({ enabled: false }));
  expect([db.readConcern?.level, db.writeConcern?.w, db.readPreference.mode]).toEqual([
    'majority',
    'majority',
    'primary',
  ]);
});

it('takes a bulk write that lost its server for an outage, and one that was refused for none', async () => {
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

it('counts activity without waiting for a majority, after whose time-out it would count again', async () => {
  const collection = vi.spyOn(mongo.db, 'collection');
  onTestFinished(() => collection.mockRestore());
  await new ActivityStore(mongo).add(noActivity(), Date.now());
  expect(collection.mock.results[0].value.writeConcern).toMatchObject({ w: 1 });
});

it('says why a call is refused for as long as it is, without what the refusal quotes', async () => {
  const taken = mongo.db.collection<any>('taken');
  await taken.insertOne({ _id: 'hunter2' });

  const waiting = mongo.retrying(() => taken.insertOne({ _id: 'hunter2' }));
  const problem = await until(() => mongo.problem());
  expect(problem).toContain('duplicate key');
  expect(problem).not.toContain('hunter2');

  await taken.deleteMany();
  await waiting;
  expect(mongo.problem()).toBeUndefined();
});
