import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type DestinationState, stateOfHealth, UNKNOWN_HEALTH } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { StoredHealth } from '../../domain/ports.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Page, Paging } from '../../mongo/page.js';
import {
  countOpen,
  countUnhealthy,
  type DestinationFilter,
  findHealth,
  findUnhealthy,
} from '../../mongo/search/destinations.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { Problem } from '../../api/problem.js';
import { combinedReports } from './worker-reports.js';

const OPEN_COUNT_TTL_MS = 3000;

/** The sort position of the last unhealthy destination on the page before, or how many healthy ones have been listed. */
const cursorSchema = z.union([z.tuple([z.boolean(), z.number(), z.string()]), z.int().min(0)]);
type Cursor = z.infer<typeof cursorSchema>;

export interface DestinationStatus extends StoredHealth {
  state: DestinationState;
  /** How many of its callbacks are open. */
  open: number;
  /** Missing if no worker has lately had it among its busiest destinations. */
  report: DestinationReport | undefined;
}

/** Lists every destination that is unhealthy, from MongoDB, and then the busiest healthy ones, from the workers' reports. */
@Injectable()
export class DestinationsService {
  /** Counting a large backlog is expensive, and every open console asks for it every few seconds. */
  private readonly openCounts = new LRUCache<string, number>({
    max: 10_000,
    ttl: OPEN_COUNT_TTL_MS,
    ignoreFetchAbort: true,
    fetchMethod: (destination) => countOpen(this.mongo, destination),
  });

  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
  ) {}

  async list(
    filter: DestinationFilter,
    { limit, cursor }: Paging,
  ): Promise<Page<DestinationStatus> & { total: number }> {
    const now = Date.now();
    const from = cursor === undefined ? undefined : parseCursor(cursor);
    const reports = combinedReports((await this.workers.reports()).flatMap((report) => report.destinations));
    const [unhealthyCount, unhealthy, healthy] = await Promise.all([
      countUnhealthy(this.mongo, filter, now),
      typeof from === 'number' ? [] : findUnhealthy(this.mongo, filter, { now, after: from, limit: limit + 1 }),
      this.healthy([...reports.values()], filter, now),
    ]);

    const skipped = typeof from === 'number' ? from : 0;
    const found = [...unhealthy, ...healthy.slice(skipped)];
    let next: Cursor | undefined;
    if (unhealthy.length > limit) next = unhealthy[limit - 1]!.position;
    else if (found.length > limit) next = skipped + limit - unhealthy.length;

    const items = found.slice(0, limit).map(async (stored) => {
      const open = (await this.openCounts.fetch(stored.destination)) ?? 0;
      return { ...stored, state: stateOfHealth(stored.health, now), open, report: reports.get(stored.destination) };
    });
    return {
      items: await Promise.all(items),
      next: next === undefined ? null : Buffer.from(JSON.stringify(next)).toString('base64url'),
      total: unhealthyCount + healthy.length,
    };
  }

  private async healthy(reports: DestinationReport[], filter: DestinationFilter, now: number): Promise<StoredHealth[]> {
    const { tenant, q = '', state = 'healthy', failingFor } = filter;
    if (state !== 'healthy' || failingFor !== undefined) return [];
    const matchesQuery = (text = ''): boolean => text.toLowerCase().includes(q.toLowerCase());
    const matching = reports
      .filter((it) => (tenant ?? it.tenant) === it.tenant && [it.host, it.tenant, it.endpoint].some(matchesQuery))
      .sort((a, b) => b.attempts - a.attempts || Number(a.destination > b.destination) - 0.5);
    const found = await findHealth(
      this.mongo,
      matching.map(({ destination }) => destination),
    );
    const stored = new Map(found.map(({ destination, health }) => [destination, health]));
    return matching
      .map((report) => ({ ...report, health: stored.get(report.destination) ?? UNKNOWN_HEALTH, revision: 0 }))
      .filter(({ health }) => stateOfHealth(health, now) === 'healthy');
  }
}

function parseCursor(text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
  } catch {
    throw Problem.invalid({ field: 'cursor', detail: 'is not the `next` of a page' });
  }
}
