import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Disablement } from '../../domain/destination/disablement.js';
import {
  type DestinationState,
  type Fault,
  faultOf,
  stateOfHealth,
  UNKNOWN_HEALTH,
} from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { StoredHealth } from '../../domain/ports.js';
import { isEndpointItself } from '../../domain/tenant/registration.js';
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
import { withTimeout } from '../../runtime/with-timeout.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Problem } from '../../api/problem.js';
import { combinedReports, ownFaultsIn } from './worker-reports.js';

const OPEN_COUNT_TTL_MS = 3000;
const CATCH_UP_MS = 1000;

/** The sort position of the last unhealthy destination on the page before, or how many healthy ones have been listed. */
const cursorSchema = z.union([z.tuple([z.boolean(), z.number(), z.string()]), z.int().min(0)]);
type Cursor = z.infer<typeof cursorSchema>;

export interface DestinationStatus extends StoredHealth {
  state: DestinationState;
  fault: Fault | undefined;
  paused: boolean;
  disabled: Disablement | undefined;
  /** How many of its callbacks are open. */
  open: number;
  /** Missing if no worker has lately had it among its busiest destinations. */
  report: DestinationReport | undefined;
}

export type DestinationHealthNow = Pick<DestinationStatus, 'state' | 'health' | 'open'>;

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
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
  ) {}

  async list(
    filter: DestinationFilter,
    { limit, cursor }: Paging,
  ): Promise<Page<DestinationStatus> & { total: number; faults: Record<Fault, number>; ownFaults: string[] }> {
    const now = Date.now();
    const from = cursor === undefined ? undefined : parseCursor(cursor);
    const reports = combinedReports((await this.workers.reports()).flatMap((report) => report.destinations));
    const count = async (fault: Fault): Promise<number> =>
      (filter.fault ?? fault) === fault ? countUnhealthy(this.mongo, { ...filter, fault }, now) : 0;
    const [theirs, ours, unhealthy, healthy] = await Promise.all([
      count('theirs'),
      count('ours'),
      typeof from === 'number' ? [] : findUnhealthy(this.mongo, filter, { now, after: from, limit: limit + 1 }),
      this.healthy([...reports.values()], filter, now),
    ]);

    const skipped = typeof from === 'number' ? from : 0;
    const found = [...unhealthy, ...healthy.slice(skipped)];
    let next: Cursor | undefined;
    if (unhealthy.length > limit) next = unhealthy[limit - 1]!.position;
    else if (found.length > limit) next = skipped + limit - unhealthy.length;

    // The directory hears of a disabling up to a second after the stored health has.
    if (unhealthy.some((it) => it.notices?.isDisabled && !this.directory.pauseStateOf(it)?.disabled)) {
      await withTimeout(CATCH_UP_MS, this.directory.catchUp()).catch(() => undefined);
    }
    const items = found.slice(0, limit).map((stored) => this.statusOf(stored, reports.get(stored.destination), now));
    const heldUp = healthy.filter(({ destination }) => reports.get(destination)?.ownFault).length;
    return {
      items: await Promise.all(items),
      next: next === undefined ? null : Buffer.from(JSON.stringify(next)).toString('base64url'),
      total: theirs + ours + healthy.length,
      faults: { theirs, ours: ours + heldUp },
      ownFaults: ownFaultsIn(reports.values(), filter.tenant),
    };
  }

  private async statusOf(
    stored: StoredHealth,
    report: DestinationReport | undefined,
    now: number,
  ): Promise<DestinationStatus> {
    const pause = this.directory.pauseStateOf(stored);
    // The stored health hears of a resume a second later than the directory does.
    const disabled = isEndpointItself(stored) ? pause?.disabled : undefined;
    const state = disabled ? 'disabled' : stateOfHealth(stored.health, now);
    let fault: Fault | undefined = disabled ? 'theirs' : faultOf(stored.health);
    if (state === 'healthy') fault = report?.ownFault ? 'ours' : undefined;
    const open = (await this.openCounts.fetch(stored.destination)) ?? 0;
    return { ...stored, state, fault, paused: pause?.paused ?? false, disabled, open, report };
  }

  /** Answers for each of these destinations in its order, even for one that has had no callback. */
  async healthOf(destinations: string[]): Promise<DestinationHealthNow[]> {
    const stored = await findHealth(this.mongo, destinations);
    const statuses: DestinationHealthNow[] = [];
    // One count at a time, so that a long list takes a single connection.
    for (const destination of destinations) {
      const health = stored.find((it) => it.destination === destination)?.health ?? UNKNOWN_HEALTH;
      const open = (await this.openCounts.fetch(destination)) ?? 0;
      statuses.push({ health, state: stateOfHealth(health, Date.now()), open });
    }
    return statuses;
  }

  private async healthy(reports: DestinationReport[], filter: DestinationFilter, now: number): Promise<StoredHealth[]> {
    const { tenant, q = '', state = 'healthy', fault, failingFor } = filter;
    if (state !== 'healthy' || fault === 'theirs' || failingFor !== undefined) return [];
    const matchesQuery = (text = ''): boolean => text.toLowerCase().includes(q.toLowerCase());
    const matching = reports
      .filter((it) => (tenant ?? it.tenant) === it.tenant && [it.host, it.tenant, it.endpoint].some(matchesQuery))
      .filter(({ ownFault }) => !fault || ownFault)
      .sort(
        (a, b) =>
          Number(!a.ownFault) - Number(!b.ownFault) ||
          b.attempts - a.attempts ||
          Number(a.destination > b.destination) - 0.5,
      );
    const found = await findHealth(
      this.mongo,
      matching.map(({ destination }) => destination),
    );
    const stored = new Map(found.map((it) => [it.destination, it]));
    return matching
      .map(
        (report): StoredHealth => stored.get(report.destination) ?? { ...report, health: UNKNOWN_HEALTH, revision: 0 },
      )
      .filter(({ health, notices }) => stateOfHealth(health, now) === 'healthy' && !notices?.isDisabled);
  }
}

function parseCursor(text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
  } catch {
    throw Problem.invalid({ field: 'cursor', detail: 'is not the `next` of a page' });
  }
}
