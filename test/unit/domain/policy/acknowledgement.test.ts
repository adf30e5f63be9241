import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkAcknowledgement } from '../../../../src/domain/policy/acknowledgement.js';

const seeded = { seed: 4, numRuns: 500 };
const WORD = { equals: 'success' };
const XML = { xml: 'return_code', equals: 'SUCCESS' };
const CODE = { json: '/code', equals: '0' };

describe('the status of an acknowledgement', () => {
  const passing = (ack, body) =>
    [199, 200, 202, 204, 299, 301, 404, 503].filter((code) => !checkAcknowledgement(ack, code, body));

  it('may be any 2xx by default, whatever the body says', () => {
    expect(passing({}, '{"error":"no such order"}')).toEqual([200, 202, 204, 299]);
  });

  it('must be in the list, if there is one', () => expect(passing({ status: [204, 404] }, '')).toEqual([204, 404]));

  it('must be right even with the right word', () => expect(passing(WORD, 'success')).toEqual([200, 202, 204, 299]));
});

describe.each([
  {
    rule: WORD,
    yes: ['success', ' success\n', '\ufeff\ufeffsuccess', '"success"', '\ufeff "success"\r\n', '\u3000success\u00a0'],
    no: [
      '',
      'Success',
      'successful',
      'not success',
      'success.',
      '""success""',
      '"success',
      "'success'",
      '<b>success</b>',
    ],
  },
  { rule: { ...WORD, ignoreCase: true }, yes: ['SUCCESS', '"Success"\n'], no: ['UNSUCCESSFUL', 'SUCCESS\nSUCCESS'] },
  { rule: { equals: 'true' }, yes: ['true', '"true"'], no: ['True', '1', '{"ok":true}', 'untrue'] },
  { rule: { equals: '成功' }, yes: ['成功\n'], no: ['不成功'] },
  {
    rule: CODE,
    yes: ['{"code":0}', '{"msg":"ok","code":"0"}', '\ufeff{ "code" : " 0 " }\n'],
    no: ['0', '{"code":10}', '{"code":"00"}', '{"code":false}', '{"code":null}', '{"code":[0]}', '{"a":{"code":0}}'],
  },
  {
    rule: { json: '/results/0/a~1b', equals: 'true' },
    yes: ['{"results":[{"a/b":true}]}'],
    no: ['{"results":[{"a/b":false},{"a/b":true}]}', '{"results":[]}', '{"results":[{"a/b":true}]'],
  },
  { rule: { json: '/length', equals: '0' }, yes: ['{"length":0}'], no: ['[]', '""'] },
  {
    rule: XML,
    yes: [
      '<xml><return_code>SUCCESS</return_code></xml>',
      '\ufeff\n<?xml version="1.0" encoding="GBK"?>\r\n<xml>\r\n\t<return_code>\r\n<![CDATA[SUCCESS]]>\r\n</return_code></xml>',
      '<r><!-- ok --><return_msg/><return_code lang="en">&#83;UCCESS</return_code></r>',
      '<s:Envelope xmlns:s="urn:s"><s:Body><s:return_code>SUCCESS</s:return_code></s:Body></s:Envelope>',
      '<return_code>SUCCESS</return_code>',
    ],
    no: [
      'SUCCESS',
      '<xml><return_code>success</return_code></xml>',
      '<xml><return_code>FAIL</return_code><return_msg>SUCCESS</return_msg></xml>',
      '<xml><echo><return_code>SUCCESS</return_code></echo><return_code>FAIL</return_code></xml>',
      '<xml><return_code>SUCCESS</return_code><return_code>FAIL</return_code></xml>',
      '<xml><!-- <return_code>SUCCESS</return_code> --></xml>',
      '<xml><a><![CDATA[<return_code>SUCCESS</return_code>]]></a></xml>',
      '<xml return_code="SUCCESS"/>',
      '<xml><return_code>SUCCESS</return_code>',
      '<!doctype html><title>Error</title><p>return_code was not SUCCESS<hr>',
      '<!DOCTYPE x [<!ENTITY w "SUCCESS">]><xml><return_code>&w;</return_code></xml>',
    ],
  },
  { rule: { xml: 'code', equals: '0000' }, yes: ['<r><code>0000</code></r>'], no: ['<r><code>0</code></r>'] },
])('under $rule', ({ rule, yes, no }) => {
  it.each(yes)('%j acknowledges', (body) => expect(checkAcknowledgement(rule, 200, body)).toBeUndefined());
  it.each(no)('%j does not acknowledge', (body) =>
    expect(checkAcknowledgement(rule, 200, body)?.error).toBe('not_acknowledged'),
  );
});

it.each([
  [{}, 307, '', '307, a redirect, which is never followed; this policy needs a 2xx status'],
  [{ status: [200, 204] }, 202, '', '202; this policy needs 200 or 204'],
  [WORD, 200, 'OK\n', '200, but the body was `OK`; this policy needs `success`'],
  [WORD, 204, '', '204, but the body was empty; this policy needs `success`'],
  [CODE, 200, '{"code":40001}', '200, but `/code` was `40001`; this policy needs `0`'],
  [XML, 200, '<xml/>', '200, but the XML had no `<return_code>`; this policy needs `SUCCESS` at `<return_code>`'],
])('the detail explains why the rule %j refused a %i', (rule, status, body, detail) => {
  expect(checkAcknowledgement(rule, status, body)?.detail).toBe(detail);
});

describe('for any reply', () => {
  const word = fc.stringMatching(/^\w{1,12}$/);
  const blank = fc.string({ unit: fc.constantFrom(' ', '\t', '\r', '\n') });

  it('the exact word counts in a body, in JSON and in XML, and a text that only contains it does not', () => {
    const property = fc.property(word, word, blank, (equals, more, gap) => {
      const verdicts = (text) => [
        checkAcknowledgement({ equals }, 200, gap + text + gap),
        checkAcknowledgement({ equals, json: '/a' }, 200, JSON.stringify({ b: equals, a: gap + text })),
        checkAcknowledgement({ equals, xml: 'a' }, 200, `<r><b>${equals}</b><a>${gap}<![CDATA[${text}]]></a></r>`),
      ];
      expect(verdicts(equals)).toEqual([undefined, undefined, undefined]);
      expect([...verdicts(equals + more), ...verdicts(more + gap + equals)]).not.toContain(undefined);
    });
    fc.assert(property, seeded);
  });

  it('the check never throws, and its detail is one short line', () => {
    const pieces = ['<', '>', '</', '/>', 'return_code', '__proto__', '<![CDATA[', ']]>', '<!DOCTYPE', '<?', '&#', '"'];
    const markup = fc.string({ unit: fc.constantFrom(...pieces, '\ud83d', '\n') });
    const property = fc.property(fc.oneof(markup, fc.json(), fc.string({ unit: 'binary' })), (body) => {
      for (const rule of [WORD, XML, CODE]) {
        expect(checkAcknowledgement(rule, 200, body)?.detail ?? '').toMatch(/^[^\p{Cc}\p{Cs}]{0,1000}$/u);
      }
    });
    fc.assert(property, seeded);
  });

  it.each([
    ['nested elements', '<a>'.repeat(9000) + '</a>'.repeat(9000)],
    ['unclosed tags', '<a '.repeat(20_000)],
    ['spaces in a tag', `<a b${' '.repeat(60_000)}/>`],
    ['nested arrays', '['.repeat(500_000) + ']'.repeat(500_000)],
  ])('a body made of %s is refused', (_, body) => {
    for (const rule of [WORD, XML, CODE]) expect(checkAcknowledgement(rule, 200, body)?.error).toBe('not_acknowledged');
  });

  it('XML is read up to its limit, and refused unread beyond it', () => {
    const reply = (length) => '<xml><return_code>SUCCESS</return_code>'.padEnd(length - 6) + '</xml>';
    expect(checkAcknowledgement(XML, 200, reply(65_536))).toBeUndefined();
    expect(checkAcknowledgement(XML, 200, reply(65_537))?.detail).toContain('over the limit of 65536 characters');
  });
});
