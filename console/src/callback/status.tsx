import type { CallbackSummary } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import type { Tone } from '../ui/tone.js';
import { capitalized } from '../format/sentence.js';

export type Status = CallbackSummary['status'];

export const TONES: Record<Status, Tone> = {
  scheduled: 'info',
  pending: 'info',
  retrying: 'warning',
  delivered: 'good',
  failed: 'bad',
  expired: 'bad',
  cancelled: 'neutral',
  unrouted: 'neutral',
};

export const isOpen = ({ status }: CallbackSummary): boolean => ['scheduled', 'pending', 'retrying'].includes(status);

export function StatusBadge({ status }: { status: Status }) {
  return (
    <Badge tone={TONES[status]} dot>
      {capitalized(status)}
    </Badge>
  );
}
