import { z } from 'zod';
import { time } from '../../../api/fields.js';
import { text } from '../../../contract/fields/text.js';
import { duration } from '../../../contract/fields/timing.js';
import { MAX_NAME_LENGTH } from '../../../domain/callback/limits.js';
import { DAY, SECOND } from '../../../domain/text/duration.js';
import { host, list } from '../../../tenants/changes/fields.js';
import { tenantParams } from '../../tenants/tenants.schemas.js';

export const sessionParams = tenantParams.extend({ id: z.string() });

export const newSessionSchema = z
  .strictObject({
    user: text(MAX_NAME_LENGTH).nullish().describe('Your name for the person, for the audit log'),
    expiresIn: duration(SECOND, 7 * DAY)
      .nullish()
      .describe('`1h` if left out, and `7d` at most'),
    readOnly: z.boolean('must be true or false').nullish(),
    hosts: list(host, 100, '["shop.example", "*.shop.example"]')
      .nullish()
      .describe('Of the callbacks that have a `url` of their own, the session sees only those at these hosts'),
    locale: z
      .string()
      .regex(/^(?:[a-z]{2,3}(?:[-_][a-z\d]{1,8}){0,4})?$/i, 'is not a language tag; write one such as en or zh-CN')
      .nullish()
      .describe("`en` or `zh-CN`. For any other, and if left out, the browser's language is used"),
  })
  .meta({ id: 'NewPortalSession' });
export type NewSession = z.output<typeof newSessionSchema>;

export const createdSessionSchema = z
  .object({
    id: z.string(),
    token: z.string().describe('For `/portal/v1`. It is shown only here'),
    url: z.string().describe('For a link or a frame. It holds the token'),
    expiresAt: time,
  })
  .meta({ id: 'PortalSession' });
export type CreatedSession = z.infer<typeof createdSessionSchema>;
