import { Inject, Injectable } from '@nestjs/common';
import type { Settings } from '../../config/settings.js';
import { fullName } from '../../kafka/topic-plan.js';
import type { RejectionDocument } from '../../mongo/collections/rejections.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Page } from '../../mongo/page.js';
import { searchRejections } from '../../mongo/search/rejections.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { findReplacements, type Replacement } from '../../mongo/search/replacements.js';
import { withStoredTenant } from '../../mongo/search/tenant-name.js';
import { SearchLimit } from '../infrastructure/search-limit.js';

export type ListedRejection = RejectionDocument & { replacedBy?: Replacement };

@Injectable()
export class RejectionsService {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(SearchLimit) private readonly limit: SearchLimit,
  ) {}

  /** Each of callbackd's own topics is given with its prefix, which is not stored. */
  list(query: Parameters<typeof searchRejections>[1]): Promise<Page<ListedRejection>> {
    const { mongo, settings } = this;
    return this.limit.pages.run(async () => {
      const { items, next } = await searchRejections(mongo, await withStoredTenant(mongo, query));
      const replacements = await findReplacements(mongo, items);
      const listed = items.map((it, index) => ({
        ...it,
        topic: it.source ? it.topic : fullName(settings, it.topic),
        replacedBy: replacements[index],
      }));
      return { items: listed, next };
    });
  }
}
