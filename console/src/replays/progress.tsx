import type { ReplayView } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import { Bar } from '../ui/display/bar.js';
import type { Tone } from '../ui/tone.js';
import { capitalized } from '../format/sentence.js';

const STATUSES: Record<ReplayView['status'], { name: string; tone: Tone }> = {
  dry_run: { name: 'Dry run', tone: 'neutral' },
  running: { name: 'Running', tone: 'info' },
  completed: { name: 'Completed', tone: 'good' },
  stopped: { name: 'Stopped', tone: 'warning' },
};

export function ReplayBadge({ status }: ReplayView) {
  return (
    <Badge tone={STATUSES[status].tone} dot>
      {STATUSES[status].name}
    </Badge>
  );
}

export function ReplayBar({ status, matched, queued, skipped }: ReplayView) {
  return <Bar label="Progress" tone={STATUSES[status].tone} share={matched ? (queued + skipped) / matched : 1} />;
}

/** Returns a name such as "Failed callbacks of shop-42". */
export function replayName({ filter: { status, tenant, host } }: ReplayView): string {
  const which = status?.join(', ') ?? 'all';
  return `${capitalized(which)} callbacks${tenant ? ` of ${tenant}` : host ? ` to ${host}` : ''}`;
}
