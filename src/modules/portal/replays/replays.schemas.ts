import { z } from 'zod';
import { listOf, text, time } from '../../../api/fields.js';
import { listQuery } from '../../callbacks/filter.schemas.js';

export const newReplaySchema = z
  .strictObject({
    from: listQuery.shape.from.unwrap().describe('Sends again all that has failed since this time'),
    endpoint: listQuery.shape.endpoint,
  })
  .meta({ id: 'PortalNewReplay' });
export type NewReplay = z.output<typeof newReplaySchema>;

export const replaySchema = z
  .object({
    id: z.string(),
    status: z.enum(['running', 'completed', 'stopped']),
    from: time,
    endpoint: text,
    matched: z.int(),
    queued: z.int().describe('Those that have been handed over for sending'),
    skipped: z.int().describe('Those that no longer needed it by their turn'),
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'PortalReplay' });
export type ReplayView = z.infer<typeof replaySchema>;

export const replayListSchema = listOf(replaySchema);
export type ReplayList = z.infer<typeof replayListSchema>;
