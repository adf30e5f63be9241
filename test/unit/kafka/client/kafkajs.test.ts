import type { Broker } from 'kafkajs';
import { describe, expect, it } from 'vitest';
import { internal } from '../../../../src/kafka/client/kafkajs/internals.js';
import '../../../../src/kafka/client/kafkajs/patches.js';
import { fetchFrom } from '../../../../src/kafka/client/kafkajs/fetch.js';

describe('a partition with no leader', () => {
  const { requests, lookup } = internal<any>('protocol/requests');
  const METADATA = 3;
  const LEADER_NOT_AVAILABLE = 5;
  const partitionMetadata = [{ partitionErrorCode: LEADER_NOT_AVAILABLE, partitionId: 0, leader: -1 }];
  const reply = { topicMetadata: [{ topicErrorCode: 0, topic: 'orders', partitionMetadata }] };
  const call = lookup({ [METADATA]: { maxVersion: 12 } })(METADATA, requests.Metadata);
  const parsed = async (topics: string[]) => call({ topics }).response.parse(reply);

  it('does not fail a list of all topics', () => expect(parsed([])).resolves.toEqual(reply));

  it('fails a call that names its topic', () =>
    expect(parsed(['orders'])).rejects.toMatchObject({ type: 'LEADER_NOT_AVAILABLE' }));
});

it('fetches in a version that a follower refuses', async () => {
  const send = async ({ request }) => ({ answers: [request.apiVersion] });
  const [version] = await fetchFrom({ connectionPool: { send } } as unknown as Broker, [], 0);
  expect(version).toBeLessThan(11);
});
