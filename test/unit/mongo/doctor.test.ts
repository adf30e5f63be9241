import { describe, expect, it } from 'vitest';
import { inspectMongo, checkClock, checkDisk, checkReplication, checkPrivileges } from '../../../src/mongo/doctor.js';
import { checkSharding } from '../../../src/mongo/sharding.js';

const HASHED = { _id: 'hashed' };
const READ_WRITE = ['find', 'insert', 'update', 'remove', 'createIndex'];
const rightsOf = (resource, actions = READ_WRITE) => checkPrivileges('app', [{ resource, actions }], 'callbackd');

describe("doctor's check of MongoDB", () => {
  it.each([
    ['three members', checkReplication({ setName: 'rs', hosts: ['a', 'b', 'c'] }), 'ok'],
    ['a sharded cluster', checkReplication({ msg: 'isdbgrid' }), 'ok'],
    ['a hashed shard key', checkSharding({ states: HASHED }, ['states']), 'ok'],
    ['a collection that is not sharded yet', checkSharding({}, ['states']), 'warn'],
    ['another shard key', checkSharding({ states: { tenant: 1 } }, ['states']), 'fail'],
    ['a collection that must not be sharded', checkSharding({ states: HASHED, parked: HASHED }, ['states']), 'fail'],
    ['a standalone server', checkReplication({}), 'warn'],
    ['an arbiter', checkReplication({ setName: 'rs', hosts: ['a', 'b'], arbiters: ['c'] }), 'warn'],
    ['readWrite on the database', rightsOf({ db: 'callbackd', collection: '' }), 'ok'],
    ['readWrite on any database', rightsOf({ db: '', collection: '' }), 'ok'],
    ['readWrite on another database', rightsOf({ db: 'orders', collection: '' }), 'fail'],
    ['readWrite on one collection', rightsOf({ db: 'callbackd', collection: 'states' }), 'fail'],
    ['rights on the cluster', rightsOf({ cluster: true }), 'fail'],
    ['read alone', rightsOf({ db: 'callbackd', collection: '' }, ['find']), 'fail'],
    ['a clock 300 ms off', checkClock(300), 'ok'],
    ['a clock 5 s behind', checkClock(-5000), 'warn'],
    ['a disk half full', checkDisk(0.5), 'ok'],
    ['a disk nearly full', checkDisk(0.95), 'warn'],
  ])('gives %s the right status, and a fix unless it is ok', (_, finding, status) => {
    expect(finding.status).toBe(status);
    expect(finding.fix === undefined).toBe(status === 'ok');
  });

  it.each(['mongodb://user:hunter2%@127.0.0.1/a', 'mongodb://user:hunter2@/a'])(
    'refuses the malformed URL %s without showing its password',
    async (url) => {
      const findings = await inspectMongo(url);
      expect(findings).toMatchObject([{ status: 'fail', fix: expect.stringContaining('%40') }]);
      expect(JSON.stringify(findings)).not.toContain('hunter2');
    },
  );
});
