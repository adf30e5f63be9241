import { describe, expect, it } from 'vitest';
import { requireInternal } from '../../../../src/kafka/client/kafkajs/internals.js';
import '../../../../src/kafka/client/kafkajs/patches.js';
import { sendFetch } from '../../../../src/kafka/client/kafkajs/fetch.js';

describe('a partition with no leader', () => {
  const { requests, lookup } = requireInternal<any>('protocol/requests');
  const METADATA = 3;
  const LEADER_NOT_AVAILABLE = 5;
  const partitionMetadata = [{ partitionErrorCode: LEADER_NOT_AVAILABLE, partitionId: 0, leader: -1 }];
  const reply = { topicMetadata: [{ topicErrorCode: 0, topic: 'orders', partitionMetadata }] };
  const call = lookup({ [METADATA]: { maxVersion: 12 } })(METADATA, requests.Metadata);
  const parsed = async (topics: string[]) => call({ topics }).response.parse(reply);

  it('does not fail a metadata request for all topics', () => expect(parsed([])).resolves.toEqual(reply));

  it('fails a metadata request that names its topic', () =>
    expect(parsed(['orders'])).rejects.toMatchObject({ type: 'LEADER_NOT_AVAILABLE' }));
});

it('uses a version of Fetch that only a leader serves', async () => {
  const send = async ({ request }) => ({ results: [request.apiVersion] });
  const [version] = await sendFetch({ connectionPool: { send } } as never, [], {} as never);
  expect(version).toBeLessThan(11);
});
