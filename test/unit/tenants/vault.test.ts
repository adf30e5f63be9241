import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { Vault } from '../../../src/tenants/vault.js';

const [older, newer] = [Buffer.alloc(32, 1), randomBytes(32)];
const sealed = new Vault([older]).seal('密钥', 'shop')!;

describe('a sealed text', () => {
  it('in format v1 stays readable', () => {
    expect(new Vault([older]).open('v1.72cd6e84.2jqbxqg0MFAsMVL4.f5TfPTmE.TPKkEfP9c1LhpLsQLxLX7A', 'shop')).toBe(
      '密钥',
    );
  });

  it('differs each time', () => {
    expect(new Vault([older]).seal('密钥', 'shop')).not.toBe(sealed);
  });

  it('opens with its key at any position in the list, and is made with the first key', () => {
    const rotated = new Vault([newer, older]);
    expect(rotated.open(sealed, 'shop')).toBe('密钥');
    expect(new Vault([newer]).open(rotated.seal('x', 'shop')!, 'shop')).toBe('x');
  });

  it('does not open without its key, or for another owner', () => {
    expect(new Vault([newer]).open(sealed, 'shop')).toBeUndefined();
    expect(new Vault([older]).open(sealed, 'other')).toBeUndefined();
  });

  it.each([2, 3, 4])('does not open with part %i altered, shortened or missing', (index) => {
    const parts = sealed.split('.');
    const altered = (parts[index].startsWith('A') ? 'B' : 'A') + parts[index].slice(1);
    for (const broken of [
      parts.with(index, altered),
      parts.with(index, parts[index].slice(0, 6)),
      parts.slice(0, index),
    ]) {
      expect(new Vault([older]).open(broken.join('.'), 'shop')).toBeUndefined();
    }
  });
});
