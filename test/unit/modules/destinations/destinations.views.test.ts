import { expect, it } from 'vitest';
import { callbackView } from '../../../../src/modules/callbacks/callbacks.views.js';
import { combinedReports, destinationView } from '../../../../src/modules/destinations/destinations.views.js';
import { tiersView } from '../../../../src/modules/overview/overview.views.js';
import { UNKNOWN_HEALTH } from '../../../../src/domain/destination/health.js';
import { draft } from '../../domain/drafts.js';

const report = (host: string, fields = {}) => ({
  destination: host,
  tenant: 't',
  host,
  inFlight: 1,
  limit: 4,
  attempts: 10,
  failures: 0,
  deferred: 0,
  ...fields,
});

it("adds up the workers' reports of a destination, and shows them with its stored health", () => {
  const reports = combinedReports([report('busy'), report('dead', { latencyMs: 10 }), report('dead', { failures: 3 })]);
  const lastFailure = { sentAt: 0, at: 5000, error: 'timeout' as const };
  const health = { ...UNKNOWN_HEALTH, failingSince: 1000, downSince: 2000, lastFailure };
  const stored = { destination: 'dead', tenant: 't', host: 'dead', revision: 1, health };
  expect(destinationView(stored, reports.get('dead'), 7, 6000)).toMatchObject({
    state: 'down',
    open: 7,
    breaker: 'open',
    attempts: 20,
    failures: 3,
    latencyMs: 10,
    lastError: 'timeout',
    failingSince: '1970-01-01T00:00:01.000Z',
  });
});

it('shows a tier as overdue as its worst worker, and as unknown if none reports on it', () => {
  const workers = [2, 40].map((seconds) => ({ overdue: [{ topic: 'retry.5s', seconds }], destinations: [] }));
  const { items } = tiersView({ topicPrefix: 'p' }, [{ topic: 'retry.10s', lag: 7 }], workers);
  expect(items.slice(0, 2)).toMatchObject([
    { topic: 'p.retry.5s', waiting: 0, overdueSeconds: 40 },
    { topic: 'p.retry.10s', waiting: 7, overdueSeconds: null },
  ]);
});

it('warns of each header that was accepted and is not sent', () => {
  const callback = draft({ headers: { TE: 'trailers', Accept: '*/*', 'Webhook-Id': 'mine' } });
  const { warnings } = callbackView({ callback, children: [], log: [] });
  expect(warnings).toEqual([expect.stringContaining('"TE"'), expect.stringContaining('"Webhook-Id"')]);
});
