import { z } from 'zod';
import { text, time } from '../../api/fields.js';

export const pauseSchema = z
  .object({
    paused: z.boolean(),
    since: time.nullable(),
    by: text.describe('The name of the key or the person that paused'),
  })
  .meta({ id: 'Pause' });
export type PauseView = z.infer<typeof pauseSchema>;

// These refuse unknown fields, so that a call that names a tenant does not pause or resume everyone.
export const noQuery = z.strictObject({});
export const pauseBody = z.strictObject({});
export const resumeBody = z.strictObject({
  since: time.optional().describe('The `since` of the pause that is meant. A later pause is then not ended'),
});
export type ResumeBody = z.infer<typeof resumeBody>;
