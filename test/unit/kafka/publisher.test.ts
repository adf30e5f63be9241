import { expect, it, onTestFinished, vi } from 'vitest';
import type { Cluster } from '../../../src/kafka/cluster.js';
import { KafkaOutage } from '../../../src/kafka/errors.js';
import { KafkaPublisher } from '../../../src/kafka/publisher.js';
import { COMMAND } from '../../../src/kafka/topic-plan.js';

it('rejects with KafkaOutage, and logs what it waited for, when Kafka does not acknowledge a submission', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const silent = { use: () => new Promise(() => {}) };
  const cluster = { settings: { topicPrefix: 'p' }, newClient: () => silent, logWait: vi.fn() };

  const submitted = new KafkaPublisher(cluster as unknown as Cluster).submit(COMMAND, [{ key: 'k', value: 'v' }]);
  await Promise.all([expect(submitted).rejects.toThrow(KafkaOutage), vi.advanceTimersByTimeAsync(5000)]);

  expect(cluster.logWait).toHaveBeenCalledWith('Kafka to take records on p.internal.command', expect.any(Error));
});
