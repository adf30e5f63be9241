import type { DestinationReport } from '../../domain/destination/report.js';

const SUMMED = ['inFlight', 'limit', 'attempts', 'failures', 'deferred'] as const;
const MAX_OWN_FAULTS = 3;

/** Each worker reports only its own attempts. This adds them up into one report for each destination, by its name. */
export function combinedReports(reports: DestinationReport[]): Map<string, DestinationReport> {
  const byName = new Map<string, DestinationReport[]>();
  for (const report of reports) {
    if (!byName.get(report.destination)?.push(report)) byName.set(report.destination, [report]);
  }
  return new Map(Array.from(byName, ([name, own]) => [name, combined(own)]));
}

export function ownFaultsIn(reports: Iterable<DestinationReport>, tenant: string | undefined): string[] {
  const texts = [...reports].flatMap(
    (report) => ((tenant ?? report.tenant) === report.tenant && report.ownFault) || [],
  );
  return [...new Set(texts)].toSorted().slice(0, MAX_OWN_FAULTS);
}

function combined(reports: DestinationReport[]): DestinationReport {
  const all = { ...reports[0]! };
  for (const field of SUMMED) all[field] = reports.reduce((sum, report) => sum + report[field], 0);
  const latencies = reports.flatMap(({ latencyMs }) => latencyMs ?? []);
  all.latencyMs = latencies.length > 0 ? Math.round(latencies.reduce((a, b) => a + b) / latencies.length) : undefined;
  all.ownFault = reports.find(({ ownFault }) => ownFault)?.ownFault;
  return all;
}
