import { expect, it } from 'vitest';
import { destinationView } from '../../../../src/modules/destinations/destinations.views.js';
import { combinedReports } from '../../../../src/modules/destinations/worker-reports.js';
import { stateOfHealth, UNKNOWN_HEALTH } from '../../../../src/domain/destination/health.js';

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
  const status = { ...stored, state: stateOfHealth(health, 6000), open: 7, report: reports.get('dead') };
  expect(destinationView(status)).toMatchObject({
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
