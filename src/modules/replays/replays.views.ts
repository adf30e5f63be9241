import { isAccepted } from '../../domain/callback/callback.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import { type Replay, applyRewrite, urlOf } from '../../domain/replay/replay.js';
import type { StartedReplay } from './replays.service.js';
import type { CreatedReplay, ReplayView } from './replays.schemas.js';
import { maskedOrNull } from '../callbacks/callbacks.views.js';
import { filterView } from '../callbacks/filter.schemas.js';
import { iso, isoOrNull } from '../../api/fields.js';

export function replayView(replay: Replay): ReplayView {
  const { id, status, matched, queued, skipped, filter, rewriteUrl, ratePerSecond } = replay;
  return {
    id,
    status,
    matched,
    queued,
    skipped,
    skipReasons: replay.skipReasons ?? {},
    filter: filterView(filter),
    rewriteUrl: rewriteUrl ? { from: maskUrl(rewriteUrl.from), to: maskUrl(rewriteUrl.to) } : null,
    ratePerSecond,
    dryRun: status === 'dry_run',
    createdAt: iso(replay.createdAt),
    finishedAt: isoOrNull(replay.finishedAt),
  };
}

export function createdReplayView({ replay, sample, findings }: StartedReplay): CreatedReplay {
  return {
    ...replayView(replay),
    sample: sample.filter(isAccepted).map((callback) => {
      const { id, tenant } = callback.accepted.request;
      const url = urlOf(callback);
      return { id, tenant, url: maskedOrNull(url), newUrl: maskedOrNull(applyRewrite(url, replay.rewriteUrl)) };
    }),
    rewritten: findings && replay.rewriteUrl ? findings.rewritten : null,
    overlapping: findings ? Array.from(findings.overlapping, ([id, shared]) => ({ id, shared })) : null,
  };
}
