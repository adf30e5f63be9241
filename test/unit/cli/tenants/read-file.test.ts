import { describe, expect, it } from 'vitest';
import { parseTenants } from '../../../../src/cli/tenants/read-file.js';

const parse = (...lines: string[]) => parseTenants(lines.join('\r\n'), 'shops.yaml');
const valuesOf = (...lines: string[]) => parse(...lines).entries.map(({ json }) => JSON.parse(json));

describe('a file of tenants', () => {
  it('keeps names and values as they are written, and removes only with a written null', () => {
    expect(valuesOf('tenant: 007', 'policy: null', 'headers: {X-Version: 1.10, X-On: no}')).toEqual([
      { tenant: '007', policy: null, headers: { 'X-Version': '1.10', 'X-On': 'no' } },
    ]);
  });

  it('may have empty documents, lists and merged anchors', () => {
    const lines = [
      '# Shops',
      '---',
      '---',
      '- &a {tenant: a, policy: quick}',
      '- {<<: *a, tenant: b}',
      '---',
      'tenant: c',
      '---',
    ];
    expect(valuesOf(...lines)).toEqual([
      { tenant: 'a', policy: 'quick' },
      { tenant: 'b', policy: 'quick' },
      { tenant: 'c' },
    ]);
  });

  it('gives the line of a field, or of its parent if it is missing', () => {
    const { entries } = parse(
      'tenant: a',
      '---',
      '# B',
      '  tenant: b',
      '  endpoints:',
      '    x.y:',
      '      types:',
      '        - a',
      '        - b',
      '---',
      '- tenant: c',
      '- tenant: d',
      '  policy: x',
    );
    expect([
      entries[1].locate(['endpoints', 'x.y', 'types', '1']),
      entries[1].locate(['endpoints', 'x.y', 'url']),
      entries[1].locate([]),
      entries[3].locate(['policy']),
    ]).toEqual(['shops.yaml:9', 'shops.yaml:6', 'shops.yaml:4', 'shops.yaml:13']);
  });

  it.each([
    [['tenant: a', 'signing:'], /^shops.yaml:2: a value is missing/],
    [['tenant: a', 'auth:', '  password: #1'], /^shops.yaml:3: a value is missing/],
    [['tenant: a', 'tenant: b'], /^shops.yaml:2: .*put a line of --- before it/],
    [['tenant: a', 'auth:', '  token: ***'], /^shops.yaml:3: a value that starts with \* needs quotes/],
    [['tenant: a', '---', 'tenant: b', '\tpolicy: quick'], /^shops.yaml:[34]: this is not YAML/],
  ])('names the line of what is not YAML in %j', (lines, fault) => {
    expect(parse(...lines).faults).toEqual([expect.stringMatching(fault)]);
  });

  it('quotes nothing of a line that is not YAML, since it may hold a secret', () => {
    for (const line of [
      'token: "MARKER\\q',
      'token: |MARKER',
      'token: !MARKER',
      'token: @MARKER',
      'token: !MARKER!x y',
      'token: "a" MARKER',
      'token: *MARKER',
      '] MARKER',
    ]) {
      expect(parse('tenant: a', line).faults, line).toEqual([expect.not.stringContaining('MARKER')]);
    }
  });
});
