import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { noActivity } from '../../../src/domain/callback/activity.js';
import { ActivityStore } from '../../../src/mongo/collections/activity.js';
import { Mongo } from '../../../src/mongo/mongo.js';
import { until } from '../../support/until.js';
import { openDatabase } from './database.js';

const mongo = await openDatabase();

it('reads and writes with a majority on the primary, whatever the URL says', () => {
  const url = 'mongodb://localhost/callbackd?readConcernLevel=local&w=1&readPreference=secondary';
  const { db } = new Mongo(url, pino({ enabled: false }));
  expect([db.readConcern?.level, db.writeConcern?.w, db.readPreference.mode]).toEqual([
    'majority',
    'majority',
    'primary',
  ]);
});

it('writes activity with w: 1, so that a majority time-out cannot make it count twice', async () => {
  const collection = vi.spyOn(mongo.db, 'collection');
  onTestFinished(() => collection.mockRestore());
  await new ActivityStore(mongo).add(noActivity(), Date.now());
  expect(collection.mock.results[0].value.writeConcern).toMatchObject({ w: 1 });
});

it('reports why a retried call keeps failing until it succeeds, without the document that the error quotes', async () => {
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
