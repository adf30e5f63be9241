import type { ReplayView } from '../api/types.js';
import { count } from '../format/numbers.js';

type Reason = keyof ReplayView['skipReasons'];

const REASONS: Record<Reason, string> = {
  expired: 'past their expiry',
  tenant_removed: 'of a tenant that was removed',
  erased: 'erased, or past their retention',
  other_replay: 'sent by another replay',
  changed: 'sent or cancelled meanwhile',
  key_lost: 'with credentials that no encryption key opens',
};

/** Returns a text such as "8 past their expiry; 1 sent by another replay". */
export function describeSkips({ skipReasons }: Pick<ReplayView, 'skipReasons'>): string {
  const counts = Object.entries(skipReasons) as [Reason, number][];
  return counts.map(([reason, skipped]) => `${count(skipped)} ${REASONS[reason]}`).join('; ');
}
