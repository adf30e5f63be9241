import { Inject, Injectable } from '@nestjs/common';
import { iso, isoOrNull } from '../../../api/fields.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import type { CallbackFilter } from '../../../domain/callback/filter.js';
import type { Replay } from '../../../domain/replay/replay.js';
import { PortalUsageStore } from '../../../mongo/access/portal-usage.js';
import { ReplayStore } from '../../../mongo/replays/store.js';
import { ReplaysService } from '../../replays/replays.service.js';
import { TenantsService } from '../../tenants/tenants.service.js';
import { PortalLimits } from '../limits.js';
import { asNotFound, notFound, PortalRefusal } from '../refusal.js';
import type { NewReplay, ReplayView } from './replays.schemas.js';

/** Slow enough for a small shop's server that has just come back. */
const RATE_PER_SECOND = 20;

/** Sends a tenant's failed callbacks again, one replay at a time. Replays by staff are neither shown nor counted. */
@Injectable()
export class PortalReplaysService {
  constructor(
    @Inject(ReplaysService) private readonly replays: ReplaysService,
    @Inject(ReplayStore) private readonly store: ReplayStore,
    @Inject(TenantsService) private readonly tenants: TenantsService,
    @Inject(PortalUsageStore) private readonly usage: PortalUsageStore,
    @Inject(PortalLimits) private readonly limits: PortalLimits,
  ) {}

  async start(merchant: Merchant, { from, endpoint }: NewReplay): Promise<ReplayView> {
    const { principal, tenant, session } = merchant;
    if (endpoint !== undefined) await this.tenants.get({ tenant, endpoint }).catch(asNotFound('endpoint'));
    const filter: CallbackFilter = {
      tenant,
      endpoint,
      status: ['failed'],
      endedFrom: from,
      visibleHosts: session.hosts,
    };
    const running = new PortalRefusal(
      'replay_running',
      'Another replay is running; try again when it has finished',
      10,
    );
    const start = async (): Promise<ReplayView> => {
      if ((await this.latest(merchant))?.status === 'running') throw running;
      const { replay } = await this.replays.start(
        principal,
        { filter, ratePerSecond: RATE_PER_SECOND },
        { dryRun: false },
      );
      await this.usage.setLatestReplay(tenant, replay.id);
      return replayView(replay);
    };
    return this.limits.leased(tenant, 'replay', start, running);
  }

  async latest(merchant: Merchant): Promise<ReplayView | undefined> {
    const id = await this.usage.latestReplay(merchant.tenant);
    return id === undefined ? undefined : this.find(merchant, id);
  }

  async get(merchant: Merchant, id: string): Promise<ReplayView> {
    const replay = await this.find(merchant, id);
    if (!replay) throw notFound('replay');
    return replay;
  }

  private async find({ tenant, removal }: Merchant, id: string): Promise<ReplayView | undefined> {
    const replay = await this.store.get(id);
    // Only the portal sets `visibleHosts`.
    const isOwn =
      replay?.filter.tenant === tenant && replay.filter.visibleHosts && replay.createdAt > (removal?.at ?? 0);
    return isOwn ? replayView(replay) : undefined;
  }
}

function replayView({ id, status, filter, matched, queued, skipped, createdAt, finishedAt }: Replay): ReplayView {
  return {
    id,
    status: status === 'running' || status === 'completed' ? status : 'stopped',
    from: iso(filter.endedFrom ?? 0),
    endpoint: filter.endpoint ?? null,
    matched,
    queued,
    skipped,
    createdAt: iso(createdAt),
    finishedAt: isoOrNull(finishedAt),
  };
}
