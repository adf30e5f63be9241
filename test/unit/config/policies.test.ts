import { describe, expect, it } from 'vitest';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { loadConfigFile } from '../../../src/config/config-file.js';
import { settingsErrorOf, file, folder } from './files.js';

const loadPolicies = (path?: string) => loadConfigFile(path).policies;

const load = (yaml) => loadPolicies(file('callbackd.yaml', yaml));
const mine = (fields) => load(`policies:\n  mine: {${fields}}`).get('mine');

describe('callbackd.yaml', () => {
  it('adds a policy with every field to the presets', () => {
    const policies = load(`\ufeff# Our bank\r
policies:\r
  bank:\r
    ladder:\r
      - 500ms\r
      - PT1M\r
    max_attempts: 6\r
    jitter: 0.2\r
    ack: { status: [200], json: /code, equals: ok, ignore_case: true }\r
    method: put\r
    connectTimeout: 1s\r
    timeout: 4s\r
    giveUpOn: [404, 410]\r
`);
    expect(policies.get('bank')).toEqual({
      name: 'bank',
      ladder: [500, 60_000],
      maxAttempts: 6,
      jitter: 0.2,
      method: 'PUT',
      ack: { status: [200], json: '/code', equals: 'ok', ignoreCase: true },
      connectTimeout: 1000,
      timeout: 4000,
      giveUpOn: [404, 410],
    });
    expect([...policies.keys()]).toEqual([...PRESETS.keys(), 'bank']);
  });

  it('fills in the defaults', () => {
    expect(mine('ladder: 1s 2s')).toEqual({
      ...PRESETS.get('default'),
      name: 'mine',
      ladder: [1e3, 2e3],
      maxAttempts: 3,
    });
  });

  it('bases a policy on the one that it extends, or on the preset with its name', () => {
    const policies = load('policies:\n  alipay: {timeout: 2s}\n  7: {extends: alipay, ladder: [1s], giveUpOn: []}');
    const alipay = { ...PRESETS.get('alipay'), timeout: 2000 };
    expect(policies.get('alipay')).toEqual(alipay);
    expect(policies.get('7')).toEqual({ ...alipay, name: '7', ladder: [1000], maxAttempts: 2, giveUpOn: [] });
    expect(PRESETS.get('alipay')?.timeout).toBe(15_000);
  });

  it.each([
    'policies:\r  mine:\r    ladder: [1s]\r    jitter: 0.5\r    ack: {equals: ok, ignoreCase: true}',
    'policies:\n\u00a0\u00a0mine:\u00a0{ladder: [1s], jitter: "0.5", ack: {equals: ok, ignoreCase: yes}}',
  ])('is read with CR line ends or no-break spaces, as in %j', (yaml) => {
    expect(load(yaml).get('mine')).toMatchObject({ ladder: [1000], jitter: 0.5, ack: { ignoreCase: true } });
  });

  it('follows anchors and merge keys', () => {
    const policies = load('policies:\n  a: &a {ladder: [1s], timeout: 2s}\n  b: {<<: *a, timeout: 3s}');
    expect(policies.get('b')).toMatchObject({ ladder: [1000], timeout: 3000 });
  });

  it.each(['0000', '1.10', 'True', 'true', '0x1F', '9007199254740993', 'OK'])(
    'keeps the word %s as written',
    (word) => {
      expect(mine(`ladder: [1s], ack: {equals: ${word}}`)?.ack).toEqual({ equals: word });
      expect(mine(`ladder: [1s], ack: {equals: "${word}"}`)?.ack).toEqual({ equals: word });
    },
  );

  it.each(['', '# nothing yet\n', 'policies:\n', '---\npolicies: {}\n'])('may be as empty as %j', (yaml) => {
    expect(load(yaml)).toEqual(PRESETS);
  });

  it('must exist if its path is given', () => {
    expect(settingsErrorOf(() => loadPolicies(`${folder}/none.yaml`))).toContain("none.yaml can't be read (ENOENT)");
  });
});

describe('a mistake in callbackd.yaml', () => {
  it.each([
    ['ladder: [5s, 30]', '5: policies.bad.ladder[1] 30 has no unit; write "30ms" or "30s"'],
    ['ladder:\n      - 5s\n      - 50ms', '7: policies.bad.ladder[1] "50ms" is under the limit of 100ms'],
    ['ladder: [5s 30s 2m]', '5: policies.bad.ladder[0] "5s 30s 2m" is several durations'],
    ['ladder: [5s]\n    timout: 5s', '6: policies.bad.timout is not a known field; write timeout'],
    ['ladder: [5s]\n    max_attempts: 500', '6: policies.bad.maxAttempts 500 is outside the limit'],
    ['ladder: [5s]\n    jitter: 10%', '6: policies.bad.jitter "10%" is not a share; write a number from 0 to 1'],
    [
      'ladder: [5s]\n    ack:\n      equals: 0\n      json: code',
      '8: policies.bad.ack.json "code" is not a JSON pointer',
    ],
    ['timeout: 5s', '4: policies.bad has no ladder'],
    ['ladder: []\n    maxAttempts: 3', '4: policies.bad has 3 attempts and no step'],
    [
      'extends: later\n  later: {ladder: [1s]}',
      '4: policies.bad extends "later", which is neither a preset nor further up',
    ],
    ['ladder: [5s]\n    ladder: [6s]', '6: this is not YAML: Map keys must be unique'],
    ['ladder: [5s]\n\ttimeout: 5s', '6: this is not YAML: Tabs are not allowed'],
    ['ladder: [5s]\npolices: {}', '6: polices is not a known field; write policies'],
  ])('is reported with its line: %j', (lines, fault) => {
    const yaml = `policies:\n  good:\n    ladder: [5s]\n  bad:\n    ${lines}\n`;
    expect(settingsErrorOf(() => load(yaml))).toContain(`callbackd.yaml:${fault}`);
  });

  it('is reported together with the other mistakes', () => {
    const message = settingsErrorOf(() => load('policies:\n  a: {ladder: [1]}\n  b: {method: SEND}'));
    expect(message).toMatch(/^callbackd.yaml:2: .*\ncallbackd.yaml:3: .*$/);
  });

  it('is reported for aliases that expand exponentially', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    expect(settingsErrorOf(() => load(['a0: &a0 [x]', ...levels].join('\n')))).toContain('alias');
  });
});
