import { stateOfHealth } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { StoredHealth } from '../../domain/ports.js';
import type { DestinationView } from './destinations.schemas.js';
import { isoOrNull } from '../../api/views/time.js';

const SUMMED = ['inFlight', 'limit', 'attempts', 'failures', 'deferred'] as const;

/** The workers' reports as one for each destination, by its name. */
export function combinedReports(reports: DestinationReport[]): Map<string, DestinationReport> {
  const byName = new Map<string, DestinationReport[]>();
  for (const report of reports) {
    if (!byName.get(report.destination)?.push(report)) byName.set(report.destination, [report]);
  }
  return new Map(Array.from(byName, ([name, own]) => [name, combined(own)]));
}

function combined(reports: DestinationReport[]): DestinationReport {
  const all = { ...reports[0]! };
  for (const field of SUMMED) all[field] = reports.reduce((sum, report) => sum + report[field], 0);
  const latencies = reports.flatMap(({ latencyMs }) => latencyMs ?? []);
  all.latencyMs = latencies.length > 0 ? Math.round(latencies.reduce((a, b) => a + b) / latencies.length) : undefined;
  return all;
}

/** Without a report, no worker has had much to do with it lately. */
export function destinationView(
  { tenant, endpoint, host, health }: StoredHealth,
  report: DestinationReport | undefined,
  open: number,
  now: number,
): DestinationView {
  return {
    tenant,
    endpoint: endpoint ?? null,
    host: report?.host ?? host,
    state: stateOfHealth(health, now),
    open,
    breaker: health.downSince === undefined ? 'closed' : 'open',
    inFlight: report?.inFlight ?? 0,
    limit: report?.limit ?? 0,
    attempts: report?.attempts ?? 0,
    failures: report?.failures ?? 0,
    deferred: report?.deferred ?? 0,
    latencyMs: report?.latencyMs ?? null,
    lastError: health.lastFailure?.error ?? null,
    lastStatusCode: health.lastFailure?.statusCode ?? null,
    failingSince: isoOrNull(health.failingSince),
  };
}
