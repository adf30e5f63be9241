import { pino } from 'pino';
import type { Settings } from '../../config/settings.js';
import type { SourceRecord } from '../../contract/sources/event.js';
import type { Mapped } from '../../contract/sources/mapping.js';
import type { Source } from '../../contract/sources/source.js';
import type { KafkaClient, PartitionMetadata } from '../client/client.js';
import { Cluster } from '../cluster.js';
import { explain, isMissingTopic } from '../errors.js';
import { LAST_STABLE_OFFSET, listPartitions, LOG_START } from '../offsets.js';
import { readBatches } from '../record-batch/read.js';
import { framedJson } from '../schema-registry/framed-json.js';
import { type Decode, isGap, readRecord } from './read-record.js';
import { unreadableTopic } from './unreadable-topic.js';

const FETCH_BYTES = 2 ** 20;
/** Markers, aborted records and compaction use up offsets, so the search goes further back, by this factor each time. */
const WIDENING = 8;

export interface Checked {
  record: SourceRecord;
  mapped: Mapped;
}

/** Maps the last records of a source's topic, oldest first. It joins no group, and writes and commits nothing. */
export async function checkLastRecords(settings: Settings, source: Source, count: number): Promise<Checked[]> {
  const cluster = new Cluster(settings, pino({ enabled: false }));
  const decode: Decode = (value, headers) => framedJson(cluster.registry, value, headers);
  try {
    const records = await cluster.newClient().use(async (client) => {
      let newest: SourceRecord[] = [];
      for (const partition of await listPartitions(client, [source.topic])) {
        const more = await lastOfPartition(client, partition, count);
        newest = [...newest, ...more].sort((a, b) => a.timestamp - b.timestamp).slice(-count);
      }
      return newest;
    });
    return await Promise.all(
      records.map(async (record) => ({ record, mapped: await readRecord(source, record, decode) })),
    );
  } catch (error) {
    throw new Error(isMissingTopic(error) ? unreadableTopic(source.topic, error) : explain(error));
  } finally {
    await cluster.close();
  }
}

async function lastOfPartition(
  client: KafkaClient,
  metadata: PartitionMetadata,
  count: number,
): Promise<SourceRecord[]> {
  const [start] = await client.listOffsets(metadata.leader, [metadata], LOG_START);
  const [end] = await client.listOffsets(metadata.leader, [metadata], LAST_STABLE_OFFSET);
  let records: SourceRecord[] = [];
  for (let to = end!.offset, span = count; to > start!.offset && records.length < count; span *= WIDENING) {
    const from = Math.max(start!.offset, to - span);
    records = [...(await lastOfRange(client, metadata, { from, to }, count)), ...records].slice(-count);
    to = from;
  }
  return records;
}

async function lastOfRange(
  client: KafkaClient,
  { leader, topic, partition }: PartitionMetadata,
  { from, to }: { from: number; to: number },
  count: number,
): Promise<SourceRecord[]> {
  let records: SourceRecord[] = [];
  for (let offset = from, before = -1; offset < to && offset > before; records = records.slice(-count)) {
    before = offset;
    const asked = { topic, partition, offset, maxBytes: FETCH_BYTES };
    const [result] = await client.fetch(leader, [asked], { maxWaitMs: 0, isolation: 'read_committed' });
    if (result!.error) throw result!.error;
    for (const record of readBatches(result!.batches ?? Buffer.alloc(0), result!.abortedTransactions)) {
      if (record.offset < offset) continue;
      offset = record.offset + 1;
      if (record.offset >= to) break;
      if (!isGap(record)) records.push({ ...record, partition });
    }
  }
  return records;
}
