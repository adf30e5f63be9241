import { z } from 'zod';
import type { RejectionReason } from '../../domain/callback/input.js';
import { excerpt, quote } from '../../domain/text/quote.js';

interface Particulars {
  reason?: RejectionReason;
  /** The key, within a map, that is at fault. */
  key?: string;
  /** Stands for the value in the message, where that may hold a credential. */
  shown?: string;
}

/** What is wrong with a value, and what to write. `advice` reads on from the field's name and its value. */
export class FieldError {
  constructor(
    readonly advice: string,
    readonly particulars: Particulars = {},
  ) {}
}

/** A field that is written as `wire` and means what `read` makes of it. */
export function field<Wire extends z.ZodType, Meaning>(
  wire: Wire,
  read: (value: z.output<Wire>) => Meaning | FieldError,
) {
  return wire.transform((input, context): Meaning => {
    const meaning = read(input);
    if (!(meaning instanceof FieldError)) return meaning;
    const { advice, particulars } = meaning;
    const path = particulars.key === undefined ? [] : [particulars.key];
    context.issues.push({ code: 'custom', message: advice, input, path, params: particulars });
    return z.NEVER;
  });
}

/** Names the field, its value and what to write. The issue must come from a parse with `reportInput`. */
export function messageOf(issue: z.core.$ZodIssue): string {
  const steps = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${excerpt(String(step))}`));
  const shown = detailsOf(issue).shown ?? (issue.input === undefined ? '' : quote(issue.input));
  return [steps.join('').slice(1), shown, issue.message].filter(Boolean).join(' ');
}

export function detailsOf(issue: z.core.$ZodIssue): Particulars {
  return (issue.code === 'custom' && issue.params) || {};
}
