import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { indented } from '../../../../console/src/callback/indent.js';

describe('a formatted body', () => {
  it('keeps every digit and escape', () => {
    expect(indented('{"amount":10.10,"order":9007199254740993,"note":"caf\\u00e9, {\\"a\\":1}"}')).toBe(
      '{\n  "amount": 10.10,\n  "order": 9007199254740993,\n  "note": "caf\\u00e9, {\\"a\\":1}"\n}',
    );
  });

  it('is laid out as JSON.stringify would', () => {
    const same = (value) => indented(JSON.stringify(value)) === JSON.stringify(value, null, 2);
    fc.assert(fc.property(fc.jsonValue({ maxDepth: 6 }), same), { seed: 1 });
  });

  it.each(['', 'success', '<xml>{}</xml>', '{"cut":'])('is not offered for %j', (text) => {
    expect(indented(text)).toBeUndefined();
  });
});
