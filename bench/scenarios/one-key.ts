import { Client } from 'undici';
import { ratio } from '../result.js';
import { Receivers } from '../rig/receivers.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';
import { drainBacklog } from './throughput.js';

/** The rate of a loop that only inserts a document and then sends a request: the least for strict order. */
async function insertThenSend({ service }: Context, count: number): Promise<number> {
  const collection = service.mongo.db.collection('timed');
  const receivers = await Receivers.start(1);
  const { origin, pathname } = new URL(receivers.route('floor', (_, response) => response.end('ok'))(0));
  const client = new Client(origin);
  const body = Buffer.alloc(1024);
  try {
    const startedAt = performance.now();
    for (let left = count; left > 0; left--) {
      await collection.insertOne({ body });
      const reply = await client.request({ method: 'POST', path: pathname, body });
      await reply.body.dump();
    }
    return count / ((performance.now() - startedAt) / 1000);
  } finally {
    await client.close();
    receivers.close();
  }
}

export const oneKey: Scenario = {
  name: 'one-key',
  load: 'a backlog of 3,000 with one orderingKey; one receiver, which answers at once',
  async run(context) {
    await warmUp(context);
    const count = context.size(3000, 300);
    const result = await drainBacklog(context, { count, fields: { orderingKey: 'account' } });
    const floor = await insertThenSend(context, count);
    // The rate depends on how quickly the disk confirms a write, so a third of the floor is enough on a slow one.
    result.figures[0]!.target = { atLeast: Math.min(100, floor / 3) };
    result.figures.splice(1, 0, ratio('against one insert and one request in a row', headline(result), floor));
    return result;
  },
};
