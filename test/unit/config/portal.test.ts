import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadConfigFile } from '../../../src/config/config-file.js';
import { loadSettings } from '../../../src/config/settings.js';
import { scratchFolder } from '../../support/scratch.js';

function portalOf(yaml: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'logo.svg'), '<svg/>');
  writeFileSync(join(folder, 'callbackd.yaml'), yaml);
  return loadConfigFile(join(folder, 'callbackd.yaml')).portal;
}

describe('the portal in callbackd.yaml', () => {
  it('reads a logo beside the file, a short colour, and origins as people copy them', () => {
    expect(
      portalOf('portal: {logo: logo.svg, color: "#0A7", frame_ancestors: "self https://Pay.example/"}'),
    ).toMatchObject({
      logo: `data:image/svg+xml;base64,${btoa('<svg/>')}`,
      color: '#00aa77',
      frameAncestors: ["'self'", 'https://pay.example'],
    });
  });

  it('lists an event type that has only a name', () => {
    expect([...portalOf('eventTypes:\n  order.paid:\n').eventTypes]).toEqual([['order.paid', {}]]);
  });

  it.each([
    ['portal:\n  color: #0f766e', /:2: portal\.color is empty, since # starts a comment/],
    ['portal:\n  color: 001122', /in quotes/],
    ['portal:\n  frameAncestors: ["*"]', /is not an origin/],
    ['portal:\n  frameAncestors: ["https://a.example;script-src"]', /is not an origin/],
    ['portal:\n  frameAncestors: [https://a.example/dashboard]', /with no path/],
    ['portal:\n  logo: missing.png', /:2: portal\.logo can't be read/],
    ['portal:\n  logo: callbackd.yaml', /is not an image/],
    ['eventTypes:\n  payment.*: {}', /by its whole name/],
    ['eventTypes:\n  paid: {descripton: x}', /write description/],
  ])('refuses %j', (yaml, message) => expect(() => portalOf(yaml)).toThrow(message));
});

it.each([
  ['https://pay.example/', 'https://pay.example'],
  ['https://pay.example/portal/', 'https://pay.example'],
  ['https://pay.example/hooks/portal', 'https://pay.example/hooks'],
  ['http://portal', 'http://portal'],
])('takes CALLBACKD_PORTAL_URL %s as %s', (written, base) => {
  expect(loadSettings({ CALLBACKD_PORTAL_URL: written }).portalUrl).toBe(base);
});
