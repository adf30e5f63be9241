import type { CallbackFilter } from '../callback/filter.js';
import { MASK } from '../secrets/mask.js';
import { MINUTE, SECOND } from '../text/duration.js';

/** `waiting`: all that is left are callbacks that were still open when the erasure came to them. */
export const ERASURE_STATUSES = ['dry_run', 'running', 'waiting', 'completed', 'stopped'] as const;

/** The erasing of the callbacks that matched a filter at one moment. */
export interface Erasure {
  id: string;
  status: (typeof ERASURE_STATUSES)[number];
  /** It comes from `withoutPersonalValues`, so the erasure does not itself keep what it was asked to remove. */
  filter: CallbackFilter;
  matched: number;
  erased: number;
  /** How many of the matched callbacks were open when they were last looked at. */
  open: number;
  /** How many rejected records matched. */
  rejections: number;
  createdAt: number;
  finishedAt?: number;
}

export function withoutPersonalValues(filter: CallbackFilter): CallbackFilter {
  return { ...filter, reference: filter.reference && MASK, q: filter.q && MASK };
}

/** Open callbacks may stay open for days, so the longer an erasure has waited, the less often it looks. */
export function recheckAfterMs({ createdAt }: Pick<Erasure, 'createdAt'>, now: number): number {
  return Math.min(Math.max((now - createdAt) / 10, 2 * SECOND), 10 * MINUTE);
}
