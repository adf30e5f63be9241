import { type Db, MongoServerError } from 'mongodb';
import { pino } from 'pino';
import type { Sealer } from '../domain/secrets/credentials.js';
import type { Finding } from '../runtime/finding.js';
import { prefixesInUse } from './callbacks/key-rotation.js';
import { PauseStore } from './collections/pause.js';
import { Mongo } from './mongo.js';
import { inspectSharding } from './sharding.js';

const UNAUTHORIZED = 13;
const AUTHENTICATION_FAILED = 18;
const ACTIONS = ['find', 'insert', 'update', 'remove', 'createIndex'];
/** A claim has a margin of 10 s, which must cover two saves as well as the difference between clocks. */
const MAX_SKEW_MS = 2000;
const FULL_DISK = 0.9;
export const KEY_CHECK = 'encryption key';

export interface Hello {
  setName?: string;
  hosts?: string[];
  arbiters?: string[];
  /** `isdbgrid` from a sharded cluster's router. */
  msg?: string;
}

export interface Privilege {
  resource: { db?: string; collection?: string; anyResource?: boolean };
  actions: string[];
}

/** The checks of MongoDB that `callbackd doctor` runs. They write nothing. */
export async function inspectMongo(url: string, sealer: Sealer | undefined): Promise<Finding[]> {
  let mongo: Mongo | undefined;
  try {
    mongo = new Mongo(url, pino({ enabled: false }));
    const { db } = mongo;
    const { version } = (await db.command({ buildInfo: 1 })) as { version: string };
    const hello = (await db.command({ hello: 1 })) as Hello;
    const skewMs = (await mongo.now()) - Date.now();
    return [
      { check: 'MongoDB', status: 'ok', detail: `version ${version}, database ${db.databaseName}` },
      checkReplication(hello),
      ...(hello.msg === 'isdbgrid' ? [await inspectSharding(mongo)] : []),
      await inspectPrivileges(db),
      checkClock(skewMs),
      ...(await inspectDisk(db)),
      ...(await inspectPause(mongo)),
      ...(sealer ? [await inspectKeys(mongo, sealer)] : []),
    ];
  } catch (error) {
    return [{ check: 'MongoDB', status: 'fail', detail: (error as Error).message, fix: fixFor(error, !mongo) }];
  } finally {
    await mongo?.close();
  }
}

function fixFor(error: unknown, malformed: boolean): string {
  if (malformed) return 'correct CALLBACKD_MONGODB_URL; write @ : / and % in a password as %40 %3A %2F and %25';
  if (error instanceof MongoServerError && [UNAUTHORIZED, AUTHENTICATION_FAILED].includes(Number(error.code))) {
    return 'check the user, the password and authSource in CALLBACKD_MONGODB_URL';
  }
  return 'start MongoDB, or correct the hosts, replicaSet and tls in CALLBACKD_MONGODB_URL';
}

export function checkReplication({ setName, hosts = [], arbiters = [], msg }: Hello): Finding {
  const check = 'MongoDB replication';
  if (msg === 'isdbgrid') return { check, status: 'ok', detail: 'a sharded cluster' };
  if (!setName) {
    const detail = 'a standalone server: if its disk is lost, so is every open callback';
    return { check, status: 'warn', detail, fix: 'run a replica set of three members' };
  }
  const detail = `replica set ${setName}, of ${hosts.length}`;
  if (arbiters.length === 0) return { check, status: 'ok', detail };
  const fix = 'replace the arbiter with a member that holds data, or majority writes stop when one member is down';
  return { check, status: 'warn', detail: `${detail} and an arbiter`, fix };
}

async function inspectPrivileges(db: Db): Promise<Finding> {
  const { authInfo } = (await db.command({ connectionStatus: 1, showPrivileges: true })) as {
    authInfo: { authenticatedUsers: { user: string }[]; authenticatedUserPrivileges?: Privilege[] };
  };
  const [user] = authInfo.authenticatedUsers;
  if (user) return checkPrivileges(user.user, authInfo.authenticatedUserPrivileges ?? [], db.databaseName);
  // No user has logged in. This throws if the server requires one.
  await db.listCollections({}, { nameOnly: true }).toArray();
  return { check: 'MongoDB rights', status: 'ok', detail: 'the server asks for no user' };
}

export function checkPrivileges(user: string, privileges: Privilege[], database: string): Finding {
  const check = 'MongoDB rights';
  const granted = privileges
    .filter(
      ({ resource: { anyResource, db, collection } }) =>
        anyResource || (!collection && [database, ''].includes(db ?? '?')),
    )
    .flatMap(({ actions }) => actions);
  const missing = granted.includes('anyAction') ? [] : ACTIONS.filter((action) => !granted.includes(action));
  if (missing.length === 0) return { check, status: 'ok', detail: `${user} may read and write ${database}` };
  const fix = `db.grantRolesToUser(${JSON.stringify(user)}, [{role: "readWrite", db: ${JSON.stringify(database)}}])`;
  return { check, status: 'fail', detail: `${user} lacks ${missing.join(', ')} on ${database}`, fix };
}

async function inspectKeys(mongo: Mongo, sealer: Sealer): Promise<Finding> {
  try {
    return checkKeys(await prefixesInUse(mongo, sealer.prefix.length), sealer);
  } catch (error) {
    const detail = `is set, but the stored secrets can't be searched: ${(error as Error).message}`;
    return { check: KEY_CHECK, status: 'warn', detail, fix: 'start the service, which makes the indexes for that' };
  }
}

function checkKeys(inUse: string[], { prefix, olderPrefixes }: Pick<Sealer, 'prefix' | 'olderPrefixes'>): Finding {
  const others = inUse.filter((each) => each !== prefix);
  if (others.length === 0)
    return { check: KEY_CHECK, status: 'ok', detail: 'every stored secret is under the first key' };
  if (others.every((each) => olderPrefixes.includes(each))) {
    const fix = 'keep every key until the service has moved them to the first';
    return { check: KEY_CHECK, status: 'warn', detail: 'some stored secrets are still under an older key', fix };
  }
  const detail = 'some stored secrets are under a key that is not set, so their callbacks wait';
  return { check: KEY_CHECK, status: 'fail', detail, fix: 'add that key to CALLBACKD_ENCRYPTION_KEY, after a comma' };
}

export function checkClock(skewMs: number): Finding {
  const check = 'MongoDB clock';
  if (Math.abs(skewMs) <= MAX_SKEW_MS) return { check, status: 'ok', detail: "agrees with this machine's" };
  const detail = `${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? 'ahead of' : 'behind'} this machine's`;
  return { check, status: 'warn', detail, fix: 'run NTP on both: due times are compared across machines' };
}

/** Returns no finding if sending is not paused, or if this user may not read, which another finding says. */
async function inspectPause(mongo: Mongo): Promise<Finding[]> {
  const pause = await new PauseStore(mongo).load().catch(() => undefined);
  if (!pause) return [];
  const detail = `all sending is paused, by ${pause.by} since ${new Date(pause.since).toISOString()}`;
  return [{ check: 'pause', status: 'warn', detail, fix: 'when its cause is fixed, run `callbackd resume --all`' }];
}

/** Returns no finding if the server does not report its disk, or not to this user. */
async function inspectDisk(db: Db): Promise<Finding[]> {
  const stats: { fsUsedSize?: number; fsTotalSize?: number } = await db.stats().catch(() => ({}));
  return stats.fsUsedSize && stats.fsTotalSize ? [checkDisk(stats.fsUsedSize / stats.fsTotalSize)] : [];
}

export function checkDisk(used: number): Finding {
  const found = { check: 'MongoDB disk', detail: `${Math.round(100 * used)} % full` };
  if (used < FULL_DISK) return { ...found, status: 'ok' };
  return { ...found, status: 'warn', fix: 'add space, or shorten CALLBACKD_RETENTION' };
}
