import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RequestSplitter } from '../../../../src/cli/send/request-splitter.js';

function split(text: string, chunkBytes = Infinity, maxBytes = 1 << 20) {
  const splitter = new RequestSplitter(maxBytes);
  const bytes = Buffer.from(text);
  const requests = [];
  for (let at = 0; at < bytes.length; at += chunkBytes)
    requests.push(...splitter.push(bytes.subarray(at, at + chunkBytes)));
  return [...requests, ...splitter.end()].map(({ bytes, line }) => [line, String(bytes).trimEnd()]);
}

describe('the request splitter', () => {
  const layouts = [
    (texts) => texts.join('\n'),
    (texts) => `\uFEFF${texts.join('\r\n\r\n')}\r\n`,
    (texts) => texts.join(''),
    (texts) => `[\n${texts.join(',\n')}\n]`,
  ];

  it('gives back each request byte for byte, in any layout and however the input is cut', () => {
    const requests = fc.array(fc.dictionary(fc.string({ unit: 'grapheme' }), fc.jsonValue({ maxDepth: 3 })));
    const property = fc.property(
      requests,
      fc.constantFrom(...layouts),
      fc.nat(2),
      fc.integer({ min: 1, max: 50 }),
      (objects, layout, indent, chunkBytes) => {
        const texts = objects.map((object) => JSON.stringify(object, null, indent));
        expect(split(layout(texts), chunkBytes).map(([, text]) => text)).toEqual(texts);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it.each(['{"a":"cut', '{"a":{"b":1', 'id,url', '42'])('does not let %s swallow the next line', (bad) => {
    expect(split(`{"n":1}\n${bad}\n\n{"n":2}`)).toEqual([
      [1, '{"n":1}'],
      [2, bad],
      [4, '{"n":2}'],
    ]);
  });

  it('keeps only enough of an oversized request for it to be refused', () => {
    const [[, long], next] = split(`{"a":"${'x'.repeat(10_000)}"}\n{}`, 10, 100);
    expect(long).toHaveLength(110);
    expect(next).toEqual([2, '{}']);
  });
});
