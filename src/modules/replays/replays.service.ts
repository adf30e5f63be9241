import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import type { Callback } from '../../domain/callback/callback.js';
import { filterToMatch, type Replay, type ReplayOptions } from '../../domain/replay/replay.js';
import { quote } from '../../domain/text/quote.js';
import { newReplayId, ReplayStore } from '../../mongo/replays/store.js';
import type { Page, Paging } from '../../mongo/page.js';
import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween, originOnly } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';
import { totalSkipped } from '../../domain/replay/skips.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { Mongo } from '../../mongo/mongo.js';
import { scanMatches } from '../../mongo/search/replay-matches.js';
import { withStoredTenant } from '../../mongo/search/tenant-name.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Vault } from '../../tenants/vault.js';
import { checkScannable } from '../callbacks/scan-rules.js';
import { SearchLimit } from '../infrastructure/search-limit.js';
import { DryRun } from './dry-run.js';
import type { ReplayProgress } from './replays.schemas.js';
import { filterView } from '../callbacks/filter.schemas.js';

/** A replay whose next retry is this late counts as stalled. */
const STALLED_AFTER_MS = 5000;
const SAMPLE_SIZE = 5;

export interface StartedReplay {
  replay: Replay;
  /** The newest few callbacks that match. */
  sample: Callback[];
  /** What a dry run has found. */
  findings?: DryRun;
}

interface StartOptions {
  dryRun: boolean;
  /** A dry run ignores it, so that the real start may use the same key. */
  idempotencyKey?: string;
}

/** Starts, lists and stops replays. Their retries are sent by src/delivery/jobs/replay-runner.ts, on a worker. */
@Injectable()
export class ReplaysService {
  constructor(
    @Inject(ReplayStore) private readonly store: ReplayStore,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(SearchLimit) private readonly limit: SearchLimit,
  ) {}

  list(paging: Paging): Promise<Page<Replay>> {
    return this.store.list(paging);
  }

  async get(id: string): Promise<Replay> {
    const replay = await this.store.get(id);
    if (!replay) throw new Problem(404, `There is no replay ${quote(id)}; GET /v1/replays lists those there are`);
    return replay;
  }

  /** Why the replay makes no progress, or why the callbacks that it has queued are not being sent. */
  async waitingFor(replay: Replay): Promise<ReplayProgress['waitingFor']> {
    const { status, ratePerSecond, createdAt, advancedAt = createdAt } = replay;
    if (status === 'dry_run') return null;
    if (status === 'running' && Date.now() > advancedAt + 1000 / ratePerSecond + STALLED_AFTER_MS) {
      // MongoDB has just answered. So a worker that is alive either can't write to Kafka, or has no partition from it.
      return (await this.workers.reports()).length === 0 ? 'worker' : 'kafka';
    }
    const parked = await this.store.parkedFor(replay);
    return parked === 'pause' ? 'resume' : (parked ?? null);
  }

  async start(
    principal: Principal,
    written: ReplayOptions,
    { dryRun, idempotencyKey: givenKey }: StartOptions,
  ): Promise<StartedReplay> {
    const now = Date.now();
    const options = { ...written, filter: await withStoredTenant(this.mongo, written.filter) };
    const idempotencyKey = dryRun ? undefined : givenKey;
    for (;;) {
      const earlier = idempotencyKey === undefined ? undefined : await this.store.withIdempotencyKey(idempotencyKey);
      if (earlier) return this.repeated(earlier, options);

      const id = newReplayId();
      const findings = dryRun ? await this.newDryRun(options) : undefined;
      const { matched, sampleKeys } = await this.limit.scans.run(() => this.match(id, options, findings));
      const status = dryRun ? 'dry_run' : matched === 0 ? 'completed' : 'running';
      const replay: Replay = {
        id,
        status,
        ...options,
        matched,
        queued: 0,
        skipped: totalSkipped(findings?.skipReasons ?? {}),
        skipReasons: findings?.skipReasons,
        advancedAt: Date.now(),
        // Read after the matching, during which another replay may have both started and ended.
        overlaps: await this.store.underWaySince(now),
        idempotencyKey,
        sampleKeys,
        createdAt: now,
        finishedAt: status === 'running' ? undefined : now,
      };
      // The sample is read before the replay can run, while its callbacks still have their old URLs.
      const sample = await this.sampleOf(replay);
      const add = (): Promise<boolean> => this.store.add(replay);
      // The insert fails if a concurrent call with the same key was quicker. The next pass finds that call's replay.
      if (await (dryRun ? add() : this.audit.record(principal, startEventOf(replay), add)))
        return { replay, sample, findings };
    }
  }

  async stop(principal: Principal, id: string): Promise<Replay> {
    const replay = await this.get(id);
    if (replay.status !== 'running') return replay;
    const changes = changesBetween({ status: 'running' }, { status: 'stopped' });
    await this.audit.record(
      principal,
      { action: 'replay.stop', tenant: replay.filter.tenant, target: id, changes },
      () => this.store.end(id, 'stopped'),
    );
    return this.get(id);
  }

  /** Answers a call whose idempotency key has already started a replay. */
  private async repeated(replay: Replay, options: ReplayOptions): Promise<StartedReplay> {
    if (canonicalText(replay) === canonicalText(options)) return { replay, sample: await this.sampleOf(replay) };
    throw new Problem(
      409,
      'This Idempotency-Key has started a replay with another body; use a new key for each replay',
    );
  }

  private async newDryRun({ rewriteUrl }: ReplayOptions): Promise<DryRun> {
    const { mongo, directory, vault } = this;
    return new DryRun({ mongo, directory, sealer: vault }, rewriteUrl, await this.store.underWaySince(Infinity));
  }

  /** Stores the list of matching callbacks, so that one that fails or arrives later does not join the replay. */
  private async match(
    id: string,
    options: ReplayOptions,
    dryRun: DryRun | undefined,
  ): Promise<{ matched: number; sampleKeys: string[] }> {
    const filter = filterToMatch(options);
    await checkScannable(this.mongo, filter);
    const withUrls = dryRun !== undefined && options.rewriteUrl !== undefined;
    let sampleKeys: string[] = [];
    let [matched, pages] = [0, 0];

    for await (const matches of scanMatches(this.mongo, filter, { withUrls })) {
      if (matched === 0) sampleKeys = matches.slice(0, SAMPLE_SIZE).map(({ key }) => key);
      matched += matches.length;
      await Promise.all([this.store.addPage(id, pages++, matches, dryRun !== undefined), dryRun?.add(matches)]);
    }
    return { matched, sampleKeys };
  }

  private async sampleOf({ sampleKeys = [] }: Replay): Promise<Callback[]> {
    const callbacks = await this.store.load(sampleKeys);
    return sampleKeys.flatMap((key) => callbacks.get(key) ?? []);
  }
}

function startEventOf({ id, filter, rewriteUrl, ratePerSecond, matched }: Replay): AuditEvent {
  const rewrite = rewriteUrl && { from: originOnly(rewriteUrl.from), to: originOnly(rewriteUrl.to) };
  const changes = changesBetween(undefined, {
    filter: filterView(filter),
    rewriteUrl: rewrite,
    ratePerSecond,
    matched,
  });
  return { action: 'replay.start', tenant: filter.tenant, target: id, changes };
}

/** Gives equal texts for options that mean the same, however their statuses are ordered or repeated. */
function canonicalText({ filter, rewriteUrl, ratePerSecond }: ReplayOptions): string {
  const status = [...new Set(filter.status)].sort();
  return JSON.stringify([{ ...filter, status }, rewriteUrl, ratePerSecond]);
}
