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
    key: text.describe('Its Kafka key, if its id could not be read'),
    replacedBy: z
      .object({ tenant: z.string(), id: z.string() })
      .nullable()
      .describe('A callback that was accepted afterwards with its id, or with its reference and type'),
    erased: z.boolean(),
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
  q: z.string().trim().optional().describe('An id, a reference, a Kafka key, or the order number in one of those'),
  reason: z.enum(REJECTION_REASONS).optional(),
  ...pageQuery(/^\d{1,14}-\w+$/),
});

export const rejectionPageSchema = pageOf(rejectionSchema);
export type RejectionPage = z.infer<typeof rejectionPageSchema>;
