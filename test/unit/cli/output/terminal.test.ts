import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { printTable } from '../../../../src/cli/output/table.js';
import { printable } from '../../../../src/cli/output/terminal.js';

describe('printable', () => {
  it('leaves no control character', () => {
    const controls = [...Array(0xa0).keys()].filter((code) => code < 0x20 || code >= 0x7f);
    expect(printable(String.fromCharCode(...controls, 0x2028, 0x202e, 0x2066))).toMatch(/^[ -~]+$/);
  });

  it('leaves words in any script alone', () => {
    expect(printable('订单 café מזל 👩‍💻')).toBe('订单 café מזל 👩‍💻');
  });

  it('keeps JSON valid, with the same value', () => {
    const property = fc.property(
      fc.string({ unit: 'binary' }),
      (text) => JSON.parse(printable(JSON.stringify(text))) === text,
    );
    fc.assert(property, { seed: 1 });
  });
});

describe('a table', () => {
  it('lines up wide characters and numbers, and leaves out an empty column', () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    printTable(
      ['ID', 'NONE', 'N', 'NOTE'],
      [
        ['订单', null, 7, 'a\nb'],
        ['x', undefined, 120, null],
      ],
    );
    const printed = log.mock.calls.flat();
    log.mockRestore();
    expect(printed).toEqual(['ID      N  NOTE', '订单    7  a\\nb', 'x     120  -']);
  });
});
