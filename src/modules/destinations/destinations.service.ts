import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { stateOfHealth, UNKNOWN_HEALTH } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { StoredHealth } from '../../domain/ports.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Paging } from '../../mongo/page.js';
import {
  countOpen,
  countUnhealthy,
  type DestinationFilter,
  findHealth,
  findUnhealthy,
} from '../../mongo/search/destinations.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { Problem } from '../../api/problem.js';
import type { DestinationPage } from './destinations.schemas.js';
import { combinedReports, destinationView } from './destinations.views.js';

const OPEN_COUNT_KEPT_MS = 3000;

/** The place of the last unwell destination on the page before, or how many healthy ones have been listed. */
const cursorSchema = z.union([z.tuple([z.boolean(), z.number(), z.string()]), z.int().min(0)]);
type Cursor = z.infer<typeof cursorSchema>;

/** Lists every destination that is unwell, from MongoDB, and then the busiest healthy ones, from the workers' reports. */
@Injectable()
export class DestinationList {
  /** Counting a large backlog is dear, and every open console asks for it every few seconds. */
  private readonly openCounts = new LRUCache<string, number>({
    max: 10_000,
    ttl: OPEN_COUNT_KEPT_MS,
    ignoreFetchAbort: true,
    fetchMethod: (destination) => countOpen(this.mongo, destination),
  });

  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
  ) {}

  async page({ limit, cursor, ...filter }: DestinationFilter & Paging): Promise<DestinationPage> {
    const now = Date.now();
    const from = cursor === undefined ? undefined : readCursor(cursor);
    const reports = combinedReports((await this.workers.reports()).flatMap((report) => report.destinations));
    const [unwellCount, unwell, healthy] = await Promise.all([
      countUnhealthy(this.mongo, filter, now),
      typeof from === 'number' ? [] : findUnhealthy(this.mongo, filter, { now, after: from, limit: limit + 1 }),
      this.healthy([...reports.values()], filter, now),
    ]);

    const skipped = typeof from === 'number' ? from : 0;
    const found = [...unwell, ...healthy.slice(skipped)];
    let next: Cursor | undefined;
    if (unwell.length > limit) next = unwell[limit - 1]!.position;
    else if (found.length > limit) next = skipped + limit - unwell.length;

    const items = found.slice(0, limit).map(async (stored) => {
      const open = (await this.openCounts.fetch(stored.destination)) ?? 0;
      return destinationView(stored, reports.get(stored.destination), open, now);
    });
    return {
      items: await Promise.all(items),
      next: next === undefined ? null : Buffer.from(JSON.stringify(next)).toString('base64url'),
      total: unwellCount + healthy.length,
    };
  }

  private async healthy(reports: DestinationReport[], filter: DestinationFilter, now: number): Promise<StoredHealth[]> {
    const { tenant, q = '', state = 'healthy', failingFor } = filter;
    if (state !== 'healthy' || failingFor !== undefined) return [];
    const hasPart = (text = ''): boolean => text.toLowerCase().includes(q.toLowerCase());
    const matching = reports
      .filter((it) => (tenant ?? it.tenant) === it.tenant && [it.host, it.tenant, it.endpoint].some(hasPart))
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

function readCursor(text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
  } catch {
    throw Problem.invalid({ field: 'cursor', detail: 'is not the `next` of a page' });
  }
}
