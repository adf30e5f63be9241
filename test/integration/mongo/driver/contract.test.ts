import { connect, createServer } from 'node:net';
import { MongoNetworkError } from 'mongodb';
import { pino } from 'pino';
import { expect, it, type TestContext } from 'vitest';
import { Mongo } from '../../../../src/mongo/mongo.js';
import { listen } from '../../../support/merchants/listen.js';
import { servers, uniqueName } from '../../../support/servers.js';

/** More than the kernel takes in, so that the driver has to wait for its socket to drain. */
const LARGE = { text: 'x'.repeat(15 * 1024 * 1024) };

/** MongoDB behind a relay that stops reading the first connection that has sent it 100 kB. */
async function stallingOnce({ onTestFinished }: TestContext) {
  const { hostname, port } = new URL(servers.mongodbUrl);
  let hasStalled = false;
  const server = createServer((near) => {
    const far = connect(Number(port), hostname).on('error', () => {});
    near.on('close', () => far.destroy());
    near.pipe(far).pipe(near);
    near.on('data', () => {
      if (hasStalled || near.bytesRead < 100_000) return;
      hasStalled = true;
      near.unpipe(far).pause();
    });
  });
  const relay = await listen(server, 'mongodb');
  const mongo = new Mongo(`${relay.url}/${uniqueName()}?directConnection=true`, pino({ enabled: false }));
  onTestFinished(async () => {
    await mongo.close();
    relay.close();
  });
  return mongo;
}

it('repeats a call whose connection closes while it is being written', { timeout: 30_000 }, async (test) => {
  const mongo = await stallingOnce(test);
  const things = mongo.db.collection('things');
  const errors: unknown[] = [];
  await mongo.retrying(() =>
    things.insertOne({ ...LARGE }, errors.length === 0 ? { socketTimeoutMS: 500 } : {}).catch((error) => {
      errors.push(error);
      throw error;
    }),
  );
  expect(errors).toEqual([expect.any(MongoNetworkError)]);
  expect(await things.countDocuments()).toBe(1);
  await mongo.db.dropDatabase();
});
