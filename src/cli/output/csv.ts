import { once } from 'node:events';
import { stringify } from 'csv-stringify/sync';
import type { CallbackSummary } from '../../modules/callbacks/callbacks.schemas.js';
import { printable } from './terminal.js';

const COLUMNS = [
  'id',
  'tenant',
  'reference',
  'type',
  'host',
  'status',
  'reason',
  'round',
  'totalAttempts',
  'lastStatusCode',
  'lastError',
  'requestedAt',
  'nextAttemptAt',
  'finishedAt',
  'webhookId',
] satisfies (keyof CallbackSummary)[];

/** The columns that hold what a producer wrote. */
const PRODUCERS_TEXT = new Set<unknown>(['id', 'tenant', 'reference', 'type']);
/**
 * What a spreadsheet would not keep as it is, quoted or not: a formula after spaces, a number or a date (it drops
 * leading zeros, and the digits after the 15th), a month with a number, and a truth value.
 */
const CONVERTED =
  /^\s+[=+\-@]|^[\s$(.]*\d[\d\s.,:/%)T-]*(?:e[+-]?\d+|[ap]m)?$|^(?:true|false)$|^(?:\d+[\s/-]*)?(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)[\d\s/-]*$/i;

/** Formats callbacks as RFC 4180 CSV. A cell that would not stay text in a spreadsheet starts with an apostrophe. */
export function toCsv(callbacks: CallbackSummary[], { header }: { header: boolean }): string {
  return stringify(callbacks, {
    columns: COLUMNS,
    header,
    // Without it, Excel reads UTF-8 in the system's legacy encoding.
    bom: header,
    record_delimiter: 'windows',
    escape_formulas: true,
    quoted_string: true,
    cast: {
      string: (text, { column, header: isHeader }) =>
        (!isHeader && PRODUCERS_TEXT.has(column) && CONVERTED.test(text) ? "'" : '') + printable(text),
    },
  });
}

/** Waits while standard output is full, so that a long export to a slow reader does not pile up in memory. */
export async function printCsv(callbacks: CallbackSummary[], options: { header: boolean }): Promise<void> {
  if (!process.stdout.write(toCsv(callbacks, options))) await once(process.stdout, 'drain');
}
