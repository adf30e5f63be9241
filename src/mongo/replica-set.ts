import { MongoClient, MongoServerError } from 'mongodb';

const ELECTION_TIMEOUT_MS = 60_000;

/** Makes a replica set of servers that were just started on `hosts`, and waits for its primary. */
export async function initiateReplicaSet(name: string, hosts: string[]): Promise<void> {
  const config = {
    _id: name,
    members: hosts.map((host, _id) => ({ _id, host })),
    settings: { electionTimeoutMillis: 2000, heartbeatIntervalMillis: 500 },
  };
  const first = new MongoClient(`mongodb://${hosts[0]}`, { directConnection: true });
  const set = new MongoClient(`mongodb://${hosts.join()}`, {
    replicaSet: name,
    serverSelectionTimeoutMS: ELECTION_TIMEOUT_MS,
    minHeartbeatFrequencyMS: 50,
  });
  try {
    await first.db('admin').command({ replSetInitiate: config });
  } catch (error) {
    if (!(error instanceof MongoServerError && error.codeName === 'AlreadyInitialized')) throw error;
    // The data is from an earlier run, which may have used other ports.
    await first.db('admin').command({ replSetReconfig: { ...config, version: 1 }, force: true });
  } finally {
    await first.close();
  }
  await set.connect().finally(() => set.close());
}
