import { Inject, Injectable } from '@nestjs/common';
import type { Settings } from '../../config/settings.js';
import { fullName } from '../../kafka/topic-plan.js';
import type { RejectionDocument } from '../../mongo/collections/rejections.js';
import { Mongo } from '../../mongo/mongo.js';
import type { Page } from '../../mongo/page.js';
import { searchRejections } from '../../mongo/search/rejections.js';
import { SETTINGS } from '../infrastructure/config.module.js';

@Injectable()
export class RejectionsService {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Each of callbackd's own topics is given with its prefix, which is not stored. */
  async list(query: Parameters<typeof searchRejections>[1]): Promise<Page<RejectionDocument>> {
    const { items, next } = await searchRejections(this.mongo, query);
    return {
      items: items.map((item) => (item.source ? item : { ...item, topic: fullName(this.settings, item.topic) })),
      next,
    };
  }
}
