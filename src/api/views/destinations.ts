import type { DestinationReport } from '../../callback/destination-report.js';
import type { DestinationView } from '../schemas/overview.js';
import { isoOrNull } from './time.js';

/** One for each destination, over all workers: open breakers first, then those that fail most, then the busiest. */
export function destinationViews(reports: DestinationReport[]): DestinationView[] {
  const byDestination = new Map<string, DestinationReport[]>();
  for (const report of reports) {
    byDestination.set(report.destination, [...(byDestination.get(report.destination) ?? []), report]);
  }
  const isOpen = ({ breaker }: DestinationView): number => Number(breaker === 'open');
  return [...byDestination.values()]
    .map(combined)
    .sort((a, b) => isOpen(b) - isOpen(a) || b.failures - a.failures || b.attempts - a.attempts);
}

function combined(reports: DestinationReport[]): DestinationView {
  const sum = (field: 'inFlight' | 'limit' | 'attempts' | 'failures' | 'deferred'): number =>
    reports.reduce((total, report) => total + report[field], 0);
  const latencies = reports.flatMap(({ latencyMs }) => latencyMs ?? []);
  const failingSince = reports.flatMap((report) => report.failingSince ?? []);
  const erring = reports.filter(({ lastError }) => lastError).sort((a, b) => b.failures - a.failures);
  const { tenant, endpoint = null, host, lastError = null, lastStatusCode = null } = erring[0] ?? reports[0]!;
  return {
    tenant,
    endpoint,
    host,
    breaker: reports.some(({ breaker }) => breaker === 'open') ? 'open' : 'closed',
    inFlight: sum('inFlight'),
    limit: sum('limit'),
    attempts: sum('attempts'),
    failures: sum('failures'),
    deferred: sum('deferred'),
    latencyMs: latencies.length > 0 ? Math.round(latencies.reduce((a, b) => a + b) / latencies.length) : null,
    lastError,
    lastStatusCode,
    failingSince: isoOrNull(failingSince.length > 0 ? Math.min(...failingSince) : undefined),
  };
}
