import { describe, expect, it } from 'vitest';
import { destinationPageSchema } from '../../../../src/modules/destinations/destinations.schemas.js';
import { ended, readUntil, receiver } from '../shared-service.js';

describe.concurrent('GET /v1/destinations', () => {
  it('lists a failing destination with its last error', async () => {
    await ended({ tenant: 'failing', url: receiver.url('/failing', 500), body: {}, ladder: ['100ms'] });
    const { items } = await readUntil(
      destinationPageSchema,
      'destinations?tenant=failing',
      (it) => it.items[0]?.failures === 2,
    );
    const host = `127.0.0.1:${receiver.port}`;
    expect(items).toMatchObject([
      { host, attempts: 2, breaker: 'closed', lastError: 'bad_status', lastStatusCode: 500 },
    ]);
  });
});
