import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { freePort } from '../../../src/dev/servers/ports.js';
import { startReceiver } from '../../support/receiver.js';
import { KEYS, startService } from '../../support/service.js';
import { until } from '../../support/until.js';
import { commandLine } from './run.js';

// Each command is a process, and more at once would only queue for the cores.
vi.setConfig({ maxConcurrency: 4 });

const receiver = await startReceiver();
const service = await startService();
afterAll(() => Promise.all([service.close(), receiver.close()]));
const callbackd = commandLine(service);

const lines = (...requests) =>
  requests.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n');

async function ended(...requests) {
  await service.produce(...requests);
  await Promise.all(requests.map(({ id }) => service.outcome(id)));
}

describe.concurrent('send', () => {
  it('builds a request from flags, and follows it to its end', async () => {
    const url = receiver.url('/flags', { status: 500, body: 'busy' }, 200);
    const flags = '--id flags -t shop -r order-1 -X PUT --ladder 200ms,1s --metadata region=eu --wait'.split(' ');
    const { code, stdout } = await callbackd(['send', url, ...flags, '-H', 'X-Shop: a:b', '-d', '{"amount": 10.10}']);

    expect(code).toBe(0);
    expect(stdout).toMatch(/ 1 .*500[^]*reply: busy[^]* 2 .*200, acknowledged\nflags is delivered\n$/);
    expect(receiver.at('/flags')[1]).toMatchObject({
      method: 'PUT',
      text: '{"amount": 10.10}',
      headers: { 'x-shop': 'a:b' },
    });
    expect(await service.outcome('flags')).toMatchObject({
      tenant: 'shop',
      reference: 'order-1',
      metadata: { region: 'eu' },
    });
  });

  it('sends bytes that are not text, and with --wait exits 1 unless they are delivered', async () => {
    const input = Buffer.from([0xff, 0, 0xfe, 10]);
    const result = await callbackd(`send --url ${receiver.url('/bytes', 410)} --body-file - --wait --json`, { input });

    expect(result.code).toBe(1);
    expect(result.json()).toMatchObject([{ status: 'failed', reason: 'gone' }]);
    expect(receiver.at('/bytes')[0].body).toEqual(input);
  });

  it('reports each bad line, and sends the others as they were written', async () => {
    const url = receiver.url('/lines');
    const input = lines(
      `{"id":"line-1","url":"${url}","body":{"n":9007199254740993,"amount":10.10}}`,
      `{"id":"cut-short","url":"${url}","body":{`,
      { id: 'no-zone', url, deliverAt: '2026-03-01 10:00' },
      '',
      { id: 'no-policy', url, policy: 'nonesuch' },
      { id: 'line-6', url },
    );
    const result = await callbackd('send --json', { input });

    expect(result.code).toBe(2);
    expect(result.json().map(({ id }) => id)).toEqual(['line-1', 'line-6']);
    expect(result.stderr).toMatch(
      /^line 2: .*JSON.*\nline 3: .*time zone.*\nline 5: .*nonesuch.*\n2 requests taken, 3 refused/,
    );
    const texts = (await receiver.received('/lines', 2)).map(({ text }) => text);
    expect(texts).toContain('{"n":9007199254740993,"amount":10.10}');
  });

  it('sends a line as soon as it comes down a pipe', async () => {
    const running = callbackd('send', { input: null });
    running.child.stdin.write(`${lines({ id: 'piped', url: receiver.url('/piped') })}\n`);
    await receiver.received('/piped');
    running.child.stdin.end();

    expect(await running).toMatchObject({ code: 0, stdout: 'piped is accepted, for the tenant default\n' });
  });

  it("does not report an earlier request's result as this one's", async () => {
    const url = receiver.url('/again');
    await ended({ id: 'taken', url }, { id: 'corrected', url, policy: 'nonesuch' });

    expect(await callbackd(`send ${url} --id taken -d other --wait`)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('callbackd retry'),
    });
    expect(await callbackd('send --wait', { input: lines({ id: 'corrected', url }) })).toMatchObject({ code: 0 });
  });
});

describe.concurrent('get and list', () => {
  it('find a callback by its order number, and say why a reply did not count', async () => {
    const request = { id: 'pay-1001', tenant: 'books', reference: 'order-1001', policy: 'alipay' };
    await service.produce({ ...request, url: receiver.url('/word', { body: 'OK' }), body: {} });
    await until(async () => (await service.api.get('/v1/callbacks/pay-1001?tenant=books')).body.totalAttempts);

    const { code, stdout } = await callbackd('get order-1001');
    expect(code).toBe(0);
    expect(stdout).toMatch(/status +retrying: the next attempt is due in/);
    expect(stdout).toMatch(/200.*OK.*success/);
  });

  it('exit 3 for a callback that does not exist, and show its rejection', async () => {
    await ended({ id: 'never', url: 'ftp://shop.example/' });
    expect(await callbackd('get never')).toMatchObject({
      code: 3,
      stdout: '',
      stderr: expect.stringContaining('rejected as invalid'),
    });
  });

  it("escape a merchant's text for the terminal", async () => {
    const hostile = '\u001B[2J\u009B1A\r\u202E\u0007';
    const url = receiver.url('/hostile', { status: 410, body: hostile });
    await ended({
      id: 'hostile',
      tenant: 'odd',
      reference: 'a\u202Eb',
      url,
      body: hostile,
      metadata: { note: hostile },
    });
    const results = await Promise.all(
      ['get hostile -t odd', 'list -t odd', 'get hostile -t odd --json'].map((args) => callbackd(args)),
    );

    for (const { stdout } of results) {
      expect(stdout).toContain('a\\u202eb');
      expect(stdout).toMatch(/^[ -~\n]+$/);
    }
    expect(results[2].json()).toMatchObject([{ attempts: [{ response: hostile }] }]);
  });

  it('page through more output than a pipe holds, for requests sent from a file that is one array', async () => {
    const requests = Array.from({ length: 1010 }, (_, n) => ({
      id: `many-${n}`,
      tenant: 'many',
      url: receiver.url(),
      delay: '1h',
    }));
    await writeFile(join(service.folder, 'many.json'), JSON.stringify(requests, null, 2));
    expect(await callbackd('send many.json')).toMatchObject({ code: 0, stderr: '1,010 requests taken.\n' });
    await until(async () => (await service.db.collection('states').countDocuments({ tenant: 'many' })) === 1010);

    const [{ items, next }] = (await callbackd('list -t many -s scheduled --since 1h --all --json')).json();
    expect(new Set(items.map(({ id }) => id))).toEqual(new Set(requests.map(({ id }) => id)));
    expect(next).toBeNull();
    const csv = (await callbackd('list -t many --all --csv')).stdout;
    expect(csv).toMatch(/^\uFEFF"id","tenant".*\r\n("many-\d+","many",.*\r\n){1010}$/);
    const { stdout, stderr } = await callbackd('list -t many -n 2');
    expect(stdout).toMatch(/^REQUESTED +TENANT +ID +HOST +STATUS +ATTEMPTS +NEXT\n(.* many-\d+ .* scheduled .*\n){2}$/);
    expect(stderr).toContain('There are more');
  });
});

describe.concurrent('cancel, reschedule and retry', () => {
  it('cancel ends an open callback, and exits 4 for an ended one', async () => {
    await service.produce({ id: 'a/b c', url: receiver.url('/never'), delay: '1h' });
    await until(async () => (await service.api.get('/v1/callbacks/a%2Fb%20c')).status === 200);
    await ended({ id: 'done', url: receiver.url() });

    expect(await callbackd(['cancel', 'a/b c'])).toMatchObject({ code: 0 });
    expect(await service.outcome('a/b c')).toMatchObject({ status: 'cancelled' });
    expect(await callbackd('cancel done --json')).toMatchObject({ code: 4, stdout: '' });
  });

  it('cancel exits 4 if the attempt in flight delivers the callback, however long that takes', async () => {
    let cancel;
    const url = receiver.url('/in-flight', () =>
      until(() => cancel?.output.stderr.includes('Waiting')).then(() => 200),
    );
    await service.produce({ id: 'in-flight', url, timeout: '60s' });
    await receiver.received('/in-flight');

    cancel = callbackd('cancel in-flight');
    expect(await cancel).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('delivered'),
    });
  });

  it('reschedule moves the next attempt, and get shows who did', async () => {
    await service.produce({ id: 'postponed', url: receiver.url('/never'), delay: '1h' });
    await until(async () => (await service.api.get('/v1/callbacks/postponed')).status === 200);

    expect(await callbackd('reschedule postponed --delay 3d')).toMatchObject({ code: 0 });
    await until(async () => (await service.api.get('/v1/callbacks/postponed')).body.commands.length > 0);
    expect((await callbackd('get postponed')).stdout).toMatch(/due in 3d[^]*reschedule to .*, by \S+: applied/);
  });

  it('retry follows the new round, to a new address', async () => {
    await ended({ id: 'moved', url: receiver.url('/old', 410) });
    const { code, stdout } = await callbackd(`retry moved --url ${receiver.url('/new')} --wait`);

    expect(code).toBe(0);
    expect(stdout).not.toContain('410');
    expect(stdout).toMatch(/200, acknowledged\nmoved is delivered\n$/);
    expect(receiver.at('/new')).toHaveLength(1);
  });

  it("retry waits for each of a fan-out's callbacks", async () => {
    await service.api.put('/v1/tenants/fan/endpoints/a', { url: receiver.url('/fan/a', 410, 200) });
    await service.api.put('/v1/tenants/fan/endpoints/b', { url: receiver.url('/fan/b', 410, { delayMs: 1000 }) });
    await service.produce({ id: 'fan', tenant: 'fan', endpoint: '*' });
    await Promise.all(['fan~a', 'fan~b'].map((id) => service.outcome(id)));
    const result = await callbackd('retry fan -t fan --wait --json');

    expect(result.code).toBe(0);
    expect(result.json()[0].callbacks).toMatchObject(Array(2).fill({ status: 'delivered', round: 2 }));
  });
});

describe.concurrent('replay', () => {
  const failed = (tenant, count) =>
    ended(
      ...Array.from({ length: count }, (_, n) => ({
        id: `${tenant}-${n}`,
        tenant,
        url: receiver.url(`/${tenant}/v1`, 410),
      })),
    );

  it('has a dry run, and then sends to the corrected URL', async () => {
    await failed('typo', 12);
    const args = `replay -t typo --rewrite-from ${receiver.url('/typo/v1')} --rewrite-to ${receiver.url('/typo/v2')}`;

    expect((await callbackd(`${args} --dry-run`)).stdout).toMatch(
      /^Dry run: 12 callbacks.*\n12 of them.*[^]*\/typo\/v2/,
    );
    expect(receiver.at('/typo/v2')).toEqual([]);
    expect(await callbackd(args)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('completed: 12 of 12 callbacks queued'),
      stderr: expect.stringContaining('100%'),
    });
    expect(await receiver.received('/typo/v2', 12)).toHaveLength(12);
  });

  it('is stopped by Ctrl-C', async () => {
    await failed('slow', 5);
    const running = callbackd('replay -t slow --rate 0.01 --json');
    await until(() => running.output.stderr.includes('Ctrl-C'));
    running.child.kill('SIGINT');
    const result = await running;

    expect(result.code).toBe(1);
    expect(result.json()).toMatchObject([{ status: 'stopped', matched: 5 }]);
    expect((await callbackd('replay --list')).stdout).toMatch(/stopped +5 .*tenant=slow/);
  });
});

describe.concurrent('the commands that watch and check', () => {
  it('tiers shows what waits, and who is failing', async () => {
    const failing = await startReceiver({ otherwise: 500 });
    await service.produce({ id: 'waits', tenant: 'down', url: failing.url(), ladder: ['10m'] });
    await until(async () => (await service.api.get('/v1/destinations?tenant=down')).body.items[0]?.failingSince);
    await until(async () =>
      (await service.api.get('/v1/tiers')).body.items.some(({ tier, waiting }) => /^(5|10)m$/.test(tier) && waiting),
    );
    await failing.close();

    const { stdout } = await callbackd('tiers');
    expect(stdout).toMatch(/\.retry\.(5|10)m +1 +0s\n/);
    expect(stdout).toMatch(new RegExp(`127.0.0.1:${failing.port} +down +.*failing .* 500 +1 `));
  });

  it('tail prints the outcomes that match, from when it starts', async () => {
    const request = (id, status, tenant = 'tailed') => ({ id, tenant, url: receiver.url(`/${id}`, status) });
    await ended(request('tail-old', 410));
    const running = callbackd('tail -t tailed -s failed -n 1 --json');
    await until(() => running.output.stderr.includes('Reading'));
    await ended(request('tail-fine', 200), request('tail-other', 410, 'other'));
    await ended(request('tail-new', 410));

    expect((await running).json()).toEqual([await service.outcome('tail-new')]);
    expect((await callbackd('tail -t tailed -s delivered -n 1 --from-beginning')).stdout).toMatch(
      /delivered +tailed +tail-fine .*1 attempt, last 200\n$/,
    );
  });

  it('topics lists the topics that the service has created, without connecting', async () => {
    const env = { CALLBACKD_KAFKA_BROKERS: `127.0.0.1:${await freePort()}` };
    const [{ topics }] = (await callbackd('topics --json', { env })).json();
    const made = (await service.topics.admin.listTopics()).filter((name) => name.startsWith(service.prefix));

    expect(new Set(topics.map(({ name }) => name))).toEqual(new Set(made));
  });

  it('doctor passes a healthy set-up', async () => {
    const result = await callbackd('doctor --json');
    const [{ ok, items }] = result.json();

    expect([result.code, ok]).toEqual([0, true]);
    expect(items.map(({ check }) => check)).toEqual(expect.arrayContaining(['brokers', 'MongoDB', 'MongoDB rights']));
  });

  it('doctor warns if callbacks are deleted before their requests leave the topic', async () => {
    const [{ items }] = (await callbackd('doctor --json', { env: { CALLBACKD_RETENTION: '7d' } })).json();
    expect(items).toContainEqual(
      expect.objectContaining({ status: 'warn', detail: expect.stringMatching(/requested keeps.*offset reset/) }),
    );
  });

  it('doctor says how to fix each problem, and shows no password', async () => {
    const nobody = `127.0.0.1:${await freePort()}`;
    const env = {
      CALLBACKD_MONGODB_URL: `mongodb://user:hunter2@${nobody}/callbackd`,
      CALLBACKD_SCHEMA_REGISTRY_URL: `http://user:hunter2@${nobody}`,
      CALLBACKD_TOPIC_PREFIX: `${service.prefix}-absent`,
      CALLBACKD_CREATE_TOPICS: 'false',
      CALLBACKD_ENCRYPTION_KEY: undefined,
    };
    const { code, stdout, stderr } = await callbackd('doctor', { env });

    expect(code).toBe(1);
    expect(stdout.match(/^fail .*\n +To fix: /gm)).toHaveLength(4);
    expect(stdout + stderr).not.toContain('hunter2');
  });
});

describe.concurrent('the exit code', () => {
  const noKeys = {
    CALLBACKD_API_KEY: undefined,
    CALLBACKD_API_KEY_OPERATE: undefined,
    CALLBACKD_API_KEY_READ: undefined,
  };

  it.each([
    ['list --status lost', {}, 2, 'is not a status'],
    ['list', { CALLBACKD_PORT: 'eighty' }, 2, 'CALLBACKD_PORT'],
    ['send absent.jsonl', {}, 2, "Can't read absent.jsonl"],
    ['serve', { CALLBACKD_ENCRYPTION_KEY: undefined }, 2, 'openssl rand -base64 32'],
    ['replay', {}, 2, 'Say which callbacks'],
    ['reschedule nonesuch', {}, 2, '--deliver-at or --delay'],
    ['cancel nonesuch', {}, 3, '--tenant'],
    ['replay --stop nonesuch', {}, 3, 'replay'],
    ['list', noKeys, 6, 'CALLBACKD_API_KEY'],
    ['replay -t any', { CALLBACKD_API_KEY: KEYS.read }, 6, 'key'],
  ])('of %s with %j is %i', async (args, env, code, words) => {
    expect(await callbackd(args, { env })).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(words) });
  });

  it('is 5 when nothing, or something else, is at the address', async () => {
    for (const url of [`http://127.0.0.1:${await freePort()}`, receiver.origin]) {
      expect(await callbackd('list', { env: { CALLBACKD_URL: url } })).toMatchObject({
        code: 5,
        stderr: expect.stringContaining('CALLBACKD_URL'),
      });
    }
  });
});
