import { z } from 'zod';
import { pageOf, pageQuery, text, time } from '../../api/fields.js';
import { filterText, fromBeforeTo, timeBound } from '../../api/filter-fields.js';
import { PRINCIPAL_KINDS } from '../../domain/access/principal.js';

const auditEntrySchema = z
  .object({
    id: z.string(),
    at: time,
    actor: z.object({ kind: z.enum(PRINCIPAL_KINDS), name: z.string() }),
    action: z.string().describe('A noun and a verb, such as `endpoint.update`'),
    tenant: text,
    target: text.describe('The name or id of what was changed'),
    changes: z
      .record(z.string(), z.object({ from: z.unknown(), to: z.unknown() }))
      .describe('Each changed field, with secrets masked'),
    confirmed: z.boolean().describe('False if the change is under way, or if a fault left its result unknown'),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntryView = z.infer<typeof auditEntrySchema>;

export const auditPageSchema = pageOf(auditEntrySchema);
export type AuditPage = z.infer<typeof auditPageSchema>;

export const auditQuery = z
  .strictObject({
    tenant: filterText.optional(),
    actor: filterText.optional().describe("The actor's name"),
    action: filterText.optional().describe('An action such as `endpoint.update`, or only its noun'),
    target: filterText.optional(),
    from: timeBound.optional().describe('At or after: RFC 3339, epoch seconds or milliseconds, or a date in UTC'),
    to: timeBound.optional().describe('Before'),
    ...pageQuery(/^\d{1,15}-[\da-f]{24}$/),
  })
  .check(fromBeforeTo);
export type AuditQuery = z.output<typeof auditQuery>;
