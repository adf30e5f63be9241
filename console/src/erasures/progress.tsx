import type { ErasureView } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import { Bar } from '../ui/display/bar.js';
import type { Tone } from '../ui/tone.js';

const STATUSES: Record<ErasureView['status'], { name: string; tone: Tone }> = {
  dry_run: { name: 'Dry run', tone: 'neutral' },
  running: { name: 'Running', tone: 'info' },
  waiting: { name: 'Waiting', tone: 'warning' },
  completed: { name: 'Completed', tone: 'good' },
  stopped: { name: 'Stopped', tone: 'warning' },
};

export function ErasureBadge({ status }: ErasureView) {
  return (
    <Badge tone={STATUSES[status].tone} dot>
      {STATUSES[status].name}
    </Badge>
  );
}

export function ErasureBar({ status, matched, erased }: ErasureView) {
  return <Bar label="Progress" tone={STATUSES[status].tone} share={matched ? erased / matched : 1} />;
}

/** Returns a name such as "One order of shop-42". */
export function erasureName({ filter: { tenant, reference, q } }: ErasureView): string {
  return `${(reference ?? q) ? 'One order' : 'Callbacks'}${tenant ? ` of ${tenant}` : ''}`;
}
