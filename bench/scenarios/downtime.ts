import { setTimeout as sleep } from 'node:timers/promises';
import { lostOrRepeated, never } from '../result.js';
import { waitFor, STALLED_AFTER_MS } from '../rig/wait.js';
import type { Scenario } from '../scenario.js';

export const cancel: Scenario = {
  name: 'cancel',
  load: 'two instances are down while 900 callbacks fall due: scheduled ones, retries and unread ones. Their cancels and reschedules are behind 6,000 other records',
  async run({ service }) {
    const { producer } = service;
    const dueAt = Date.now() + 15_000;
    const deliverAt = new Date(dueAt).toISOString();
    const scheduled = await service.flow({ count: 300, fields: { deliverAt } });
    const retrying = await service.flow({ count: 300, fields: { ladder: ['14s'] }, answer: () => 500 });
    const unread = await service.flow({ count: 300, fields: { deliverAt } });
    const others = await service.flow({ count: 6000 });
    await Promise.all([producer.writeAll(scheduled), producer.writeAll(retrying)]);
    await waitFor(async () => (await producer.tickets()) >= 600, STALLED_AFTER_MS, 100);
    await service.stop();

    await producer.writeAll(unread);
    await producer.writeAll(others);
    const commands = [scheduled, retrying, unread].flatMap(({ name, count }) =>
      Array.from({ length: count }, (_, index) => ({
        id: `${name}-${index}`,
        tenant: 'shop',
        ...(index % 3 === 0 ? { action: 'reschedule', delay: '1h' } : { action: 'cancel' }),
      })),
    );
    await producer.send(commands);
    if (Date.now() > dueAt - 3000) throw new Error('The machine was too slow to write the commands in good time.');
    await sleep(dueAt + 5000 - Date.now());

    await Promise.all([service.start(), service.start()]);
    await others.untilDelivered();
    const applied = (): Promise<number> => service.count({ 'state.commands.0': { $exists: true } });
    await waitFor(async () => (await applied()) === commands.length, STALLED_AFTER_MS, 200);
    const sent = scheduled.arrivals.length + retrying.retries.length + unread.arrivals.length;
    return { figures: [never('sent despite a command', sent), lostOrRepeated(others)] };
  },
};

export const blame: Scenario = {
  name: 'blame',
  load: '1,000 callbacks on the ladder 10s 10s 10s 10s get 503; callbackd is down for 50 s; then 3 s more of 503',
  async run({ service, size }) {
    let isDown = true;
    const step = `${size(10, 2)}s`;
    const fields = { ladder: [step, step, step, step] };
    const flow = await service.flow({ count: 1000, fields, answer: () => (isDown ? 503 : 200) });
    await service.producer.writeAll(flow);
    await waitFor(async () => (await service.count({})) === flow.count, STALLED_AFTER_MS, 100);
    await service.stop();
    await sleep(size(50_000, 10_000));
    await service.start();
    await sleep(3000);
    isDown = false;

    const ended = (): Promise<number> => service.count({ status: { $in: ['delivered', 'failed'] } });
    await waitFor(async () => (await ended()) === flow.count, STALLED_AFTER_MS, 200);
    const unreachable = await service.count({ 'state.reason': 'unreachable' });
    return { figures: [never('ended as unreachable', unreachable), lostOrRepeated(flow)] };
  },
};
