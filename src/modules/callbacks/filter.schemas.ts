import { z } from 'zod';
import { ENDED_STATUSES, OPEN_STATUSES } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { quote } from '../../domain/text/quote.js';
import { filterText, fromBeforeTo, shortText, timeBound } from '../../api/filter-fields.js';
import { isoOrNull, pageQuery, time } from '../../api/fields.js';

const STATUSES = [...OPEN_STATUSES, ...ENDED_STATUSES];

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
  endpoint: filterText.optional().describe('The name of a registered endpoint'),
  host: host.optional().describe('Without a port, any port will do'),
  urlHost: host.optional().describe('Callbacks with a `url` of their own, at exactly this host and port'),
  webhookId: filterText.optional(),
  q: filterText
    .transform((text) => text.trim())
    .optional()
    .describe(
      'An id, a reference or a webhookId, whichever it is. In a list, a number also finds the order with that number',
    ),
  status: statuses.optional().describe(`One or more of ${STATUSES.join(', ')}; \`open\` stands for the first three`),
  from: timeBound
    .optional()
    .describe('Requested at or after: RFC 3339, epoch seconds or milliseconds, or a date in UTC'),
  to: timeBound.optional().describe('Requested before'),
  endedFrom: timeBound.optional().describe('Its latest round ended at or after'),
  endedTo: timeBound.optional().describe('Its latest round ended before'),
  replay: filterText.optional().describe('The id of a replay or a dry run, for the callbacks that it matched'),
  includeRemoved: z
    .union([z.boolean(), z.stringbool()], 'must be true or false')
    .optional()
    .describe('With `tenant`: also the callbacks of an earlier, removed tenant of that name'),
};

const endsInOrder = z.refine<CallbackFilter>(({ endedFrom = -Infinity, endedTo = Infinity }) => endedFrom <= endedTo, {
  path: ['endedTo'],
  error: 'must be after endedFrom',
});

export const filterSchema = z.strictObject(fields).check(fromBeforeTo, endsInOrder);

export const listQuery = z.strictObject({ ...fields, ...pageQuery(/^[\da-f]{24}$/) }).check(fromBeforeTo, endsInOrder);
export type ListQuery = z.output<typeof listQuery>;

const optionalText = z.string().optional();
export const filterViewSchema = z.object({
  tenant: optionalText,
  id: optionalText,
  reference: optionalText,
  type: optionalText,
  endpoint: optionalText,
  host: optionalText,
  urlHost: optionalText,
  webhookId: optionalText,
  q: optionalText,
  status: z.array(status).optional(),
  from: time.optional(),
  to: time.optional(),
  endedFrom: time.optional(),
  endedTo: time.optional(),
  replay: optionalText,
  includeRemoved: z.boolean().optional(),
});

export function filterView({ visibleHosts: _hosts, ...filter }: CallbackFilter): z.infer<typeof filterViewSchema> {
  const [from, to, endedFrom, endedTo] = [filter.from, filter.to, filter.endedFrom, filter.endedTo].map(
    (ms) => isoOrNull(ms) ?? undefined,
  );
  return { ...filter, from, to, endedFrom, endedTo };
}
