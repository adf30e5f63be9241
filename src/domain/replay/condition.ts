import { z } from 'zod';
import { ENDED_STATUSES, OPEN_STATUSES, type State } from '../callback/callback.js';

/** A replay's commands use the replay's id as their `commandId`. */
export const REPLAY_ID = /^rpl_[\da-f]{24}$/;

export const matchedSchema = z.object({
  status: z.enum([...OPEN_STATUSES, ...ENDED_STATUSES]),
  round: z.int(),
  /** Absent in a replay that version 0.1.0 started. */
  totalAttempts: z.int().optional(),
  /** The id of the last replay that had sent the callback a command. */
  lastReplay: z.string().optional(),
});

/** A callback as it was when a replay matched it. */
export type Matched = z.infer<typeof matchedSchema>;

export type Matchable = Pick<State, 'status' | 'round' | 'totalAttempts' | 'commands'>;

export function asMatched({ status, round, totalAttempts, commands }: Matchable): Matched {
  return { status, round, totalAttempts, lastReplay: commands?.findLast(({ id }) => REPLAY_ID.test(id))?.id };
}

/**
 * Whether a replay's retry is still wanted. The replay checks this before it queues the command. The worker checks
 * again before it saves, since the callback may change while the command is in Kafka.
 */
export function isStillWanted(matched: Matched, state: State, hasNewUrl: boolean): boolean {
  const { status, round, totalAttempts, lastReplay } = asMatched(state);
  if (round !== matched.round || lastReplay !== matched.lastReplay) return false;
  if (status === 'delivered' || status === 'cancelled') return status === matched.status;
  if (hasNewUrl) return true;
  // If an attempt has been made since the match, it has done what the replay would have asked for.
  return status !== 'scheduled' && totalAttempts === (matched.totalAttempts ?? totalAttempts);
}
