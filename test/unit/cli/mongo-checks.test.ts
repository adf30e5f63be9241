import { describe, expect, it } from 'vitest';
import { inspectMongo, judgeClock, judgeDisk, judgeReplication, judgeRights } from '../../../src/store/inspect.js';

const READ_WRITE = ['find', 'insert', 'update', 'remove', 'createIndex'];
const rightsOf = (resource, actions = READ_WRITE) => judgeRights('app', [{ resource, actions }], 'callbackd');

describe("doctor's view of MongoDB", () => {
  it.each([
    ['three members', judgeReplication({ setName: 'rs', hosts: ['a', 'b', 'c'] }), 'ok'],
    ['a sharded cluster', judgeReplication({ msg: 'isdbgrid' }), 'ok'],
    ['a standalone server', judgeReplication({}), 'warn'],
    ['an arbiter', judgeReplication({ setName: 'rs', hosts: ['a', 'b'], arbiters: ['c'] }), 'warn'],
    ['readWrite on the database', rightsOf({ db: 'callbackd', collection: '' }), 'ok'],
    ['readWrite on any database', rightsOf({ db: '', collection: '' }), 'ok'],
    ['readWrite on another database', rightsOf({ db: 'orders', collection: '' }), 'fail'],
    ['readWrite on one collection', rightsOf({ db: 'callbackd', collection: 'states' }), 'fail'],
    ['rights on the cluster', rightsOf({ cluster: true }), 'fail'],
    ['read alone', rightsOf({ db: 'callbackd', collection: '' }, ['find']), 'fail'],
    ['a clock 300 ms off', judgeClock(300), 'ok'],
    ['a clock 5 s behind', judgeClock(-5000), 'warn'],
    ['a disk half full', judgeDisk(0.5), 'ok'],
    ['a disk nearly full', judgeDisk(0.95), 'warn'],
  ])('of %s', (_, finding, status) => {
    expect(finding.status).toBe(status);
    expect(finding.fix === undefined).toBe(status === 'ok');
  });

  it.each(['mongodb://user:hunter2%@127.0.0.1/a', 'mongodb://user:hunter2@/a'])(
    'of the malformed %s shows no password',
    async (url) => {
      const findings = await inspectMongo(url);
      expect(findings).toMatchObject([{ status: 'fail', fix: expect.stringContaining('%40') }]);
      expect(JSON.stringify(findings)).not.toContain('hunter2');
    },
  );
});
