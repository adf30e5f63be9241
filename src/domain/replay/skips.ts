/** Why a replay leaves a callback alone. */
export const SKIP_REASONS = ['expired', 'tenant_removed', 'erased', 'other_replay', 'changed', 'key_lost'] as const;
export type SkipReason = (typeof SKIP_REASONS)[number];
export type SkipCounts = Partial<Record<SkipReason, number>>;

export function addSkip(counts: SkipCounts, reason: SkipReason): void {
  counts[reason] = (counts[reason] ?? 0) + 1;
}

export function totalSkipped(counts: SkipCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
