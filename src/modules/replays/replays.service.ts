import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import type { Callback } from '../../domain/callback/callback.js';
import { applyRewrite, filterToMatch, type Replay, type ReplayOptions, urlOf } from '../../domain/replay/replay.js';
import { quote } from '../../domain/text/quote.js';
import { newReplayId, ReplayStore } from '../../mongo/collections/replays.js';
import type { Page, Paging } from '../../mongo/page.js';
import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween, originOnly } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';

const MAX_CALLBACKS = 1_000_000;
const SAMPLE_SIZE = 5;

export interface StartedReplay {
  replay: Replay;
  /** The newest few callbacks that match. */
  sample: Callback[];
  /** How many URLs `rewriteUrl` would change. Counting them reads every request, so only a dry run does it. */
  rewrites?: number;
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
  ) {}

  list(paging: Paging): Promise<Page<Replay>> {
    return this.store.list(paging);
  }

  async get(id: string): Promise<Replay> {
    const replay = await this.store.get(id);
    if (!replay) throw new Problem(404, `There is no replay ${quote(id)}; GET /v1/replays lists those there are`);
    return replay;
  }

  async start(
    principal: Principal,
    options: ReplayOptions,
    { dryRun, idempotencyKey: givenKey }: StartOptions,
  ): Promise<StartedReplay> {
    const now = Date.now();
    const idempotencyKey = dryRun ? undefined : givenKey;
    for (;;) {
      const earlier = idempotencyKey === undefined ? undefined : await this.store.withIdempotencyKey(idempotencyKey);
      if (earlier) return this.repeated(earlier, options);

      const id = newReplayId();
      const { matched, sampleKeys, rewrites } = await this.match(id, options, dryRun);
      const status = dryRun ? 'dry_run' : matched === 0 ? 'completed' : 'running';
      const replay: Replay = {
        id,
        status,
        ...options,
        matched,
        queued: 0,
        skipped: 0,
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
        return { replay, sample, rewrites };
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

  /** Stores the list of matching callbacks, so that one that fails or arrives later does not join the replay. */
  private async match(
    id: string,
    options: ReplayOptions,
    dryRun: boolean,
  ): Promise<{ matched: number; sampleKeys: string[]; rewrites?: number }> {
    const filter = filterToMatch(options);
    if (await this.store.matchesMoreThan(filter, MAX_CALLBACKS)) {
      const detail = `matches more than ${MAX_CALLBACKS} callbacks; replay them in parts, with from and to`;
      throw Problem.invalid({ field: 'filter', detail });
    }
    const countsRewrites = dryRun && options.rewriteUrl !== undefined;
    let sampleKeys: string[] = [];
    let [matched, rewrites, pages] = [0, 0, 0];

    for await (const matches of this.store.match(filter)) {
      const keys = matches.map(({ member }) => member.key);
      if (matched === 0) sampleKeys = keys.slice(0, SAMPLE_SIZE);
      matched += matches.length;
      await this.store.addPage(id, pages++, matches, dryRun);
      if (!countsRewrites) continue;
      for (const callback of (await this.store.load(keys)).values()) {
        if (applyRewrite(urlOf(callback), options.rewriteUrl) !== undefined) rewrites++;
      }
    }
    return { matched, sampleKeys, rewrites: countsRewrites ? rewrites : undefined };
  }

  private async sampleOf({ sampleKeys = [] }: Replay): Promise<Callback[]> {
    const callbacks = await this.store.load(sampleKeys);
    return sampleKeys.flatMap((key) => callbacks.get(key) ?? []);
  }
}

function startEventOf({ id, filter, rewriteUrl, ratePerSecond, matched }: Replay): AuditEvent {
  const rewrite = rewriteUrl && { from: originOnly(rewriteUrl.from), to: originOnly(rewriteUrl.to) };
  const changes = changesBetween(undefined, { filter, rewriteUrl: rewrite, ratePerSecond, matched });
  return { action: 'replay.start', tenant: filter.tenant, target: id, changes };
}

/** Gives equal texts for options that mean the same, however their statuses are ordered or repeated. */
function canonicalText({ filter, rewriteUrl, ratePerSecond }: ReplayOptions): string {
  const status = [...new Set(filter.status)].sort();
  return JSON.stringify([{ ...filter, status }, rewriteUrl, ratePerSecond]);
}
