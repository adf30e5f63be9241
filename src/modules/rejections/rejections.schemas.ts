import { z } from 'zod';
import { REJECTION_REASONS } from '../../domain/callback/input.js';
import { pageOf, pageQuery, text, time } from '../../api/fields.js';

const rejectionSchema = z
  .object({
    eventId: z.string().describe('The `eventId` of its outcome'),
    reason: z.enum(REJECTION_REASONS),
    message: z.string().describe('What is wrong, and what to write instead'),
    id: text,
    tenant: text,
    reference: text,
    type: text,
    source: text.describe('The source whose event it was, if it was one'),
    topic: z.string().describe('Where the record was read. A copy of it is on the topic `rejected`'),
    partition: z.int(),
    offset: z.int(),
    rejectedAt: time,
  })
  .meta({ id: 'Rejection' });
export type RejectionView = z.infer<typeof rejectionSchema>;

export const rejectionsQuery = z.strictObject({
  tenant: z.string().optional(),
  q: z.string().optional().describe('An id or a reference'),
  reason: z.enum(REJECTION_REASONS).optional(),
  ...pageQuery(/^\d{1,14}-\w+$/),
});

export const rejectionPageSchema = pageOf(rejectionSchema);
export type RejectionPage = z.infer<typeof rejectionPageSchema>;
