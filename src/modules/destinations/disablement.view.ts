import { z } from 'zod';
import { iso, time } from '../../api/fields.js';
import { ERROR_CODES } from '../../domain/callback/attempt.js';
import { DISABLE_REASONS, type Disablement } from '../../domain/destination/disablement.js';

export const disablementSchema = z
  .object({
    reason: z
      .enum(DISABLE_REASONS)
      .describe('`failing`: it failed for `CALLBACKD_DISABLE_AFTER`. `gone`: it answered 410 ten times in a row'),
    at: time,
    failingSince: time,
    lastError: z.enum(ERROR_CODES),
    lastStatusCode: z.int().nullable(),
  })
  .nullable()
  .describe('Why callbackd itself has paused the endpoint. A resume clears it');

export function disablementView(disabled: Disablement | undefined): z.infer<typeof disablementSchema> {
  if (!disabled) return null;
  const { reason, at, failingSince, lastError, lastStatusCode = null } = disabled;
  return { reason, at: iso(at), failingSince: iso(failingSince), lastError, lastStatusCode };
}
