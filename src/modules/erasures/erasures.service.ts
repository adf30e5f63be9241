import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { isOpen } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { digest } from '../../domain/callback/ids.js';
import { type Erasure, withoutPersonalValues } from '../../domain/erasure/erasure.js';
import { quote } from '../../domain/text/quote.js';
import type { StateDocument } from '../../mongo/callbacks/documents.js';
import { ErasureStore, newErasureId } from '../../mongo/collections/erasures.js';
import { countMatchingRejections, eraseMatchingRejections } from '../../mongo/erasure/rejections.js';
import { eraseReplays } from '../../mongo/erasure/replays.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Page, Paging } from '../../mongo/page.js';
import { scanCallbacks } from '../../mongo/search/callbacks.js';
import { AuditService } from '../audit/audit.service.js';
import { filterView } from '../callbacks/filter.schemas.js';
import { checkScannable } from '../callbacks/scan-rules.js';
import { SearchLimit } from '../infrastructure/search-limit.js';

/** The job loads a page's callbacks together, each with a body of up to 16 KiB. */
const PAGE_SIZE = 500;
const NOT_YET_ERASED = { projection: { key: 1, 'state.status': 1 }, where: { blanked: { $exists: false } } };

/** Starts, lists and stops erasures. They are carried out by src/modules/jobs/erasure.jobs.ts, on a worker. */
@Injectable()
export class ErasuresService {
  constructor(
    @Inject(ErasureStore) private readonly store: ErasureStore,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(SearchLimit) private readonly limit: SearchLimit,
    @Inject(AuditService) private readonly audit: AuditService,
  ) {}

  list(paging: Paging): Promise<Page<Erasure>> {
    return this.store.list(paging);
  }

  async get(id: string): Promise<Erasure> {
    const erasure = await this.store.get(id);
    if (!erasure) throw new Problem(404, `There is no erasure ${quote(id)}; GET /v1/erasures lists those there are`);
    return erasure;
  }

  async dryRun(filter: CallbackFilter): Promise<Erasure> {
    const erasure = await this.limit.scans.run(() => this.match(filter, true));
    await this.store.add(erasure);
    return erasure;
  }

  async start(principal: Principal, filter: CallbackFilter, idempotencyKey?: string): Promise<Erasure> {
    // The key itself is not stored, so the second digest can't be used to guess the filter's reference.
    const keyHash = idempotencyKey && digest(idempotencyKey);
    const callHash = idempotencyKey && digest(idempotencyKey + JSON.stringify(filter));
    for (;;) {
      const earlier = keyHash === undefined ? undefined : await this.store.withKeyHash(keyHash);
      if (earlier) {
        if (earlier.callHash === callHash) return earlier;
        throw new Problem(409, 'This Idempotency-Key has started an erasure with another filter; use a new key');
      }

      const erasure = await this.limit.scans.run(() => this.match(filter, false));
      const { id, matched, rejections } = erasure;
      const changes = changesBetween(undefined, { filter: filterView(erasure.filter), matched, rejections });
      const event = { action: 'erasure.start', tenant: filter.tenant, target: id, changes } as const;
      const added = await this.audit.record(principal, event, async () => {
        // These need the whole filter, which is not stored. They come first, so that a stored erasure has done them.
        await eraseMatchingRejections(this.mongo, filter);
        await eraseReplays(this.mongo, [filter.reference ?? [], filter.q ?? []].flat());
        return this.store.add({ ...erasure, keyHash, callHash });
      });
      // The insert fails if a concurrent call with the same key was quicker. The next pass finds that call's erasure.
      if (added) return erasure;
    }
  }

  async stop(principal: Principal, id: string): Promise<Erasure> {
    const { status, filter, finishedAt } = await this.get(id);
    if (finishedAt === undefined) {
      const changes = changesBetween<{ status: string }>({ status }, { status: 'stopped' });
      const event = { action: 'erasure.stop', tenant: filter.tenant, target: id, changes } as const;
      await this.audit.record(principal, event, () => this.store.stop(id));
    }
    return this.get(id);
  }

  /** Stores the list of matching callbacks, so that the erasure needs no filter to go on, and takes no later callback. */
  private async match(filter: CallbackFilter, dryRun: boolean): Promise<Erasure> {
    // A merchant who asks for erasure has often been removed already.
    const withRemoved = { includeRemoved: true, ...filter };
    await checkScannable(this.mongo, withRemoved);
    const [id, createdAt] = [newErasureId(), Date.now()];
    let [matched, open] = [0, 0];
    for await (const page of scanCallbacks<StateDocument>(this.mongo, withRemoved, NOT_YET_ERASED, PAGE_SIZE)) {
      matched += page.length;
      open += page.filter(({ state }) => isOpen(state)).length;
      if (!dryRun)
        await this.store.addPage(
          id,
          page.map(({ _id, key }) => ({ key, stateId: _id.toHexString() })),
        );
    }
    const rejections = await countMatchingRejections(this.mongo, filter);
    const status = dryRun ? 'dry_run' : matched === 0 ? 'completed' : 'running';
    const finishedAt = status === 'running' ? undefined : createdAt;
    const counts = { matched, erased: 0, open, rejections };
    return { id, status, filter: withoutPersonalValues(filter), ...counts, createdAt, finishedAt };
  }
}
