import { z } from 'zod';
import type { RejectionReason } from '../../domain/callback/input.js';
import { excerpt, quote } from '../../domain/text/quote.js';

interface FieldErrorDetails {
  reason?: RejectionReason;
  /** The key whose entry is wrong, if the field is a map. */
  key?: string;
  /** The message shows this in place of the value, which may hold a credential. */
  shown?: string;
}

/** Says what is wrong with a value and what to write. In the message, `advice` follows the field's name and value. */
export class FieldError {
  constructor(
    readonly advice: string,
    readonly details: FieldErrorDetails = {},
  ) {}
}

/** Defines a field whose input is validated by the schema `wire`, and then converted by `read`. */
export function field<Wire extends z.ZodType, Parsed>(
  wire: Wire,
  read: (value: z.output<Wire>) => Parsed | FieldError,
) {
  return wire.transform((input, context): Parsed => {
    const parsed = read(input);
    if (!(parsed instanceof FieldError)) return parsed;
    const { advice, details } = parsed;
    const path = details.key === undefined ? [] : [details.key];
    context.issues.push({ code: 'custom', message: advice, input, path, params: details });
    return z.NEVER;
  });
}

/**
 * Builds a message with the field, its value and what to write. The issue must come from a parse with `reportInput`.
 */
export function messageOf(issue: z.core.$ZodIssue): string {
  const steps = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${excerpt(String(step))}`));
  const shown = detailsOf(issue).shown ?? (issue.input === undefined ? '' : quote(issue.input));
  return [steps.join('').slice(1), shown, issue.message].filter(Boolean).join(' ');
}

export function detailsOf(issue: z.core.$ZodIssue): FieldErrorDetails {
  return (issue.code === 'custom' && issue.params) || {};
}
