import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { keyOf } from '../../domain/callback/ids.js';
import { quote } from '../../domain/text/quote.js';
import { erase } from '../../mongo/callbacks/erase.js';
import { type CallbackFamily, type CallbackHistory, loadFamily, loadHistory } from '../../mongo/callbacks/history.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Page, Paging } from '../../mongo/page.js';
import { type ListedCallback, searchCallbacks } from '../../mongo/search/callbacks.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';
import { withStoredTenant } from '../../mongo/search/tenant-name.js';
import { SearchLimit } from '../infrastructure/search-limit.js';

/** Identifies a callback. An id is unique only within its tenant. */
export interface CallbackRef {
  tenant: string;
  id: string;
}

/** Finds, reads and erases stored callbacks. An unknown callback is a 404. */
@Injectable()
export class CallbacksService {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(SearchLimit) private readonly limit: SearchLimit,
  ) {}

  list(filter: CallbackFilter, paging: Paging): Promise<Page<ListedCallback>> {
    const { mongo } = this;
    return this.limit.pages.run(async () => searchCallbacks(mongo, await withStoredTenant(mongo, filter), paging));
  }

  async get(ref: CallbackRef): Promise<CallbackHistory> {
    return (await loadHistory(this.mongo, keyOf(ref.tenant, ref.id))) ?? throwNotFound(ref);
  }

  /** Cheaper than `get`, as it loads neither the attempts nor a large body. */
  async getFamily(ref: CallbackRef): Promise<CallbackFamily> {
    return (await loadFamily(this.mongo, keyOf(ref.tenant, ref.id))) ?? throwNotFound(ref);
  }

  /** Returns what is left of the callback. */
  async erase(principal: Principal, ref: CallbackRef): Promise<CallbackHistory> {
    await this.audit.record(principal, { action: 'callback.erase', tenant: ref.tenant, target: ref.id }, async () => {
      const result = await erase(this.mongo, keyOf(ref.tenant, ref.id));
      if (result === 'missing') throwNotFound(ref);
      if (result === 'open') throw new Problem(409, 'It is still open; cancel it first, or wait until it has ended');
    });
    return this.get(ref);
  }
}

function throwNotFound({ tenant, id }: CallbackRef): never {
  const advice = tenant === 'default' ? 'name its tenant with ?tenant=, or search' : 'search';
  throw new Problem(404, `Tenant ${quote(tenant)} has no callback ${quote(id)}; ${advice} with GET /v1/callbacks?q=`);
}
