import { z } from 'zod';
import { ENDED_STATUSES, OPEN_STATUSES } from '../../domain/callback/callback.js';
import { MAX_URL_BYTES } from '../../domain/callback/limits.js';
import { quote } from '../../domain/text/quote.js';
import { parseTime, timeAdvice } from '../../contract/fields/parse-time.js';
import { pageQuery, time } from '../../api/fields.js';

const STATUSES = [...OPEN_STATUSES, ...ENDED_STATUSES];

const value = z
  .union([z.string(), z.int().transform(String)], 'must be one text')
  .refine((text) => text !== '', 'must not be empty')
  // The longest that makes sense is a whole URL, given for its host.
  .refine((text) => text.length <= MAX_URL_BYTES, `is over the limit of ${MAX_URL_BYTES} characters`);

/** For a time or a list of statuses, which take far more work to read than their length. */
const short = z.string().max(200, 'is over the limit of 200 characters');

const status = z.enum(STATUSES, {
  error: ({ input }) =>
    input === 'rejected'
      ? 'a rejected record never becomes a callback; look in /v1/rejections'
      : `${quote(input)} is not a status; write open, ${STATUSES.join(', ')}, or several with commas`,
});

const statuses = z
  .union([short, z.array(short).min(1).max(100)], 'must be a status, or a list of them')
  .transform((written) => [written].flat().flatMap((names) => names.toLowerCase().split(',')))
  .transform((names) => names.flatMap((name) => (name.trim() === 'open' ? [...OPEN_STATUSES] : name.trim())))
  .pipe(z.array(status));

const moment = z.union([short, z.number()], 'must be a time').transform((written, context) => {
  const text = String(written)
    .replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00Z')
    // The "+" of an offset turns into a space in a query that was written by hand.
    .replace(/(?<=:\d\d(?:\.\d+)?) (?=\d\d:?\d\d$)/, '+');
  const ms = parseTime(text);
  if (ms === undefined) context.addIssue(`${quote(written)} ${timeAdvice(written)}`);
  return ms ?? z.NEVER;
});

/** People paste an address, or a name in capitals or in its own script. */
const host = value.transform((written, context) => {
  const text = written.trim();
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url) context.addIssue(`${quote(written)} is not a host; write one such as shop.example or shop.example:8443`);
  return url?.host ?? z.NEVER;
});

const fields = {
  tenant: value.optional(),
  id: value.optional(),
  reference: value.optional(),
  type: value.optional(),
  host: host.optional().describe('Without a port, any port will do'),
  webhookId: value.optional(),
  q: value
    .transform((text) => text.trim())
    .optional()
    .describe('An id, a reference or a webhookId, whichever it is'),
  status: statuses.optional().describe(`One or more of ${STATUSES.join(', ')}; \`open\` stands for the first three`),
  from: moment.optional().describe('Requested at or after: RFC 3339, epoch seconds or milliseconds, or a date in UTC'),
  to: moment.optional().describe('Requested before'),
};

const inOrder = z.refine<{ from?: number; to?: number }>(({ from = -Infinity, to = Infinity }) => from <= to, {
  path: ['to'],
  error: 'must be after from',
});

export const filterSchema = z.strictObject(fields).check(inOrder);

export const listQuery = z.strictObject({ ...fields, ...pageQuery(/^[\da-f]{24}$/) }).check(inOrder);

const shown = z.string().optional();
export const filterViewSchema = z.object({
  tenant: shown,
  id: shown,
  reference: shown,
  type: shown,
  host: shown,
  webhookId: shown,
  q: shown,
  status: z.array(status).optional(),
  from: time.optional(),
  to: time.optional(),
});
