import { describe, expect, it } from 'vitest';
import { expectProblem, keyless, service } from '../shared-service.js';

describe.concurrent('the console', () => {
  it.each(['/', '/callbacks?q=1', '/callbacks/a.b%2Fc?tenant=x', '/replays/new', '/tenants/shop'])(
    'is at %s',
    async (path) => {
      const { status, headers, text } = await keyless().get(path);
      expect([status, headers.get('content-type'), headers.get('cache-control')]).toEqual([
        200,
        'text/html; charset=utf-8',
        'no-store',
      ]);
      expect(text).toContain('<div id="root">');
      expect(headers.get('content-security-policy')).toMatch(
        /^default-src 'self';(?!.*unsafe).*frame-ancestors 'none'/,
      );
      expect(headers.get('x-content-type-options')).toBe('nosniff');
    },
  );

  it('serves the files that its page names, to be cached for good', async () => {
    const files = [...(await keyless().get('/')).text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
    expect(files.length).toBeGreaterThan(1);
    for (const path of files) {
      const { status, headers } = await keyless().get(path);
      expect([status, headers.get('cache-control')]).toEqual([200, expect.stringContaining('immutable')]);
      expect(headers.get('content-type')).toMatch(/javascript|css|svg/);
    }
  });

  it.each(['/healthzz', '/v1/nothing', '/assets/gone.js', '/assets/..%2F..%2Fmain.js', '/main.js'])(
    'is not at %s',
    async (path) => {
      expectProblem(await service.api.get(path), 404, /no route GET/);
    },
  );

  it('answers a browser that asks for an unknown path with its page and a 404', async () => {
    const reply = await keyless().request('GET', '/nowhere', undefined, { accept: 'text/html' });
    expect([reply.status, reply.text]).toEqual([404, expect.stringContaining('<div id="root">')]);
  });
});
