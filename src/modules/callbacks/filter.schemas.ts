import { z } from 'zod';
import { ENDED_STATUSES, OPEN_STATUSES } from '../../domain/callback/callback.js';
import { MAX_URL_BYTES } from '../../domain/callback/limits.js';
import { quote } from '../../domain/text/quote.js';
import { parseTime, timeAdvice } from '../../contract/fields/parse-time.js';
import { pageQuery, time } from '../../api/fields.js';

const STATUSES = [...OPEN_STATUSES, ...ENDED_STATUSES];

const filterText = z
  .union([z.string(), z.int().transform(String)], 'must be one text')
  .refine((text) => text !== '', 'must not be empty')
  // The longest sensible value is a whole URL that is pasted as `host`.
  .refine((text) => text.length <= MAX_URL_BYTES, `is over the limit of ${MAX_URL_BYTES} characters`);

/** Times and lists of statuses get a low limit, because parsing a long one is slow. */
const shortText = z.string().max(200, 'is over the limit of 200 characters');

const status = z.enum(STATUSES, {
  error: ({ input }) =>
    input === 'rejected'
      ? 'a rejected record never becomes a callback; look in /v1/rejections'
      : `${quote(input)} is not a status; write open, ${STATUSES.join(', ')}, or several with commas`,
});

const statuses = z
  .union([shortText, z.array(shortText).min(1).max(100)], 'must be a status, or a list of them')
  .transform((written) => [written].flat().flatMap((names) => names.toLowerCase().split(',')))
  .transform((names) => names.flatMap((name) => (name.trim() === 'open' ? [...OPEN_STATUSES] : name.trim())))
  .pipe(z.array(status));

const timeBound = z.union([shortText, z.number()], 'must be a time').transform((written, context) => {
  const text = String(written)
    .replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00Z')
    // The "+" of an offset turns into a space in a query that was written by hand.
    .replace(/(?<=:\d\d(?:\.\d+)?) (?=\d\d:?\d\d$)/, '+');
  const ms = parseTime(text);
  if (ms === undefined) context.addIssue(`${quote(written)} ${timeAdvice(written)}`);
  return ms ?? z.NEVER;
});

/** Also accepts a whole URL, capitals and internationalized names, and normalizes them as a stored host is. */
const host = filterText.transform((written, context) => {
  const text = written.trim();
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url) context.addIssue(`${quote(written)} is not a host; write one such as shop.example or shop.example:8443`);
  return url?.host ?? z.NEVER;
});

const fields = {
  tenant: filterText.optional(),
  id: filterText.optional(),
  reference: filterText.optional(),
  type: filterText.optional(),
  host: host.optional().describe('Without a port, any port will do'),
  webhookId: filterText.optional(),
  q: filterText
    .transform((text) => text.trim())
    .optional()
    .describe('An id, a reference or a webhookId, whichever it is'),
  status: statuses.optional().describe(`One or more of ${STATUSES.join(', ')}; \`open\` stands for the first three`),
  from: timeBound
    .optional()
    .describe('Requested at or after: RFC 3339, epoch seconds or milliseconds, or a date in UTC'),
  to: timeBound.optional().describe('Requested before'),
};

const fromBeforeTo = z.refine<{ from?: number; to?: number }>(({ from = -Infinity, to = Infinity }) => from <= to, {
  path: ['to'],
  error: 'must be after from',
});

export const filterSchema = z.strictObject(fields).check(fromBeforeTo);

export const listQuery = z.strictObject({ ...fields, ...pageQuery(/^[\da-f]{24}$/) }).check(fromBeforeTo);
export type ListQuery = z.output<typeof listQuery>;

const optionalText = z.string().optional();
export const filterViewSchema = z.object({
  tenant: optionalText,
  id: optionalText,
  reference: optionalText,
  type: optionalText,
  host: optionalText,
  webhookId: optionalText,
  q: optionalText,
  status: z.array(status).optional(),
  from: time.optional(),
  to: time.optional(),
});
