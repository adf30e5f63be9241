import { Inject, Injectable } from '@nestjs/common';
import { iso } from '../../api/fields.js';
import { Problem } from '../../api/problem.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import type { GlobalPause } from '../../domain/ports.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { PauseStore } from '../../mongo/collections/pause.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { AuditService } from '../audit/audit.service.js';

const SPREAD_WITHIN_MS = 2000;

/** Pauses and resumes all sending. It needs only MongoDB, where each instance looks every second. */
@Injectable()
export class PauseService {
  constructor(
    @Inject(PauseStore) private readonly store: PauseStore,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(MongoBacklogs) private readonly backlogs: MongoBacklogs,
    @Inject(AuditService) private readonly audit: AuditService,
  ) {}

  get(): Promise<GlobalPause | undefined> {
    return this.store.load();
  }

  /** Returns the pause that holds. If there was one already, it keeps its time and its name. */
  async pause(principal: Principal): Promise<GlobalPause> {
    const event = { action: 'service.pause', changes: changesBetween({ paused: false }, { paused: true }) } as const;
    let pause = await this.store.load();
    while (!pause) {
      const own = { since: Date.now(), by: principal.name };
      pause = (await this.audit.record(principal, event, () => this.store.begin(own))) ? own : await this.store.load();
    }
    await spread(this.directory.catchUp());
    return pause;
  }

  /** With `since`, it ends only the pause that began then. */
  async resume(principal: Principal, since?: number): Promise<void> {
    const event = { action: 'service.resume', changes: changesBetween({ paused: true }, { paused: false }) } as const;
    for (let pause = await this.store.load(); pause; pause = await this.store.load()) {
      const present = pause;
      if (since !== undefined && since !== present.since) {
        const who = `${present.by} has paused everything again, at ${iso(present.since)}`;
        throw new Problem(409, `${who}. Nothing was resumed; ask why before you resume`);
      }
      if (await this.audit.record(principal, event, () => this.store.end(present))) break;
    }
    await spread(Promise.all([this.directory.catchUp(), this.backlogs.makeAllDue()]));
  }
}

/** The change is saved by now, so the call succeeds even if this fails. The workers then notice it a little later. */
async function spread(steps: Promise<unknown>): Promise<void> {
  await withTimeout(SPREAD_WITHIN_MS, steps).catch(() => undefined);
}
