import { describe, expect, it } from 'vitest';
import { destinationPageSchema } from '../../../../src/modules/destinations/destinations.schemas.js';
import { ended, readUntil, receiver } from '../shared-service.js';

describe.concurrent('GET /v1/destinations', () => {
  it('lists a failing destination with its last error', async () => {
    await ended({ tenant: 'failing', url: receiver.url('/failing', 500), body: {}, ladder: ['100ms'] });
    // A worker saves the counts and the health separately, so either may show first.
    const { items } = await readUntil(
      destinationPageSchema,
      'destinations?tenant=failing',
      ({ items: [it] }) => it?.failures === 2 && it.state === 'failing',
    );
    const host = `127.0.0.1:${receiver.port}`;
    expect(items).toMatchObject([
      { host, attempts: 2, breaker: 'closed', lastError: 'bad_status', lastStatusCode: 500 },
    ]);
  });
});
