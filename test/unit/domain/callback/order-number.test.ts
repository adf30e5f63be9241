import { expect, it } from 'vitest';
import { orderNumberIn } from '../../../../src/domain/callback/order-number.js';

it.each([
  ['INV-5501', '5501'],
  ['INV-2026-005501', '5501'],
  ['INV-5501-2', '5501'],
  ['v2-order-7', '7'],
  ['000', '0'],
  ['no digits', undefined],
])('the order number in %s is %s', (text, number) => expect(orderNumberIn(text)).toBe(number));
