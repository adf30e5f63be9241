import { z } from 'zod';
import { excerpt } from '../../domain/text/quote.js';
import { closestName, nameMatcher } from '../../domain/text/spelling.js';

export function isObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

/**
 * An object whose keys may be in any case or style. An unknown key is refused, because ignoring a misspelled one would
 * change what is sent.
 */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape, example: string) {
  const names = Object.keys(shape);
  const matchName = nameMatcher(names);
  const object = z.strictObject(shape, `is not an object; write one such as ${example}`);
  return z.preprocess((written: z.input<typeof object>, context) => {
    if (!isObject(written)) return written;
    const fields: Record<string, unknown> = {};
    for (const [key, value] of Object.entries(written)) {
      const name = matchName(key);
      if (isAbsent(value)) continue;
      if (name !== undefined && !(name in fields)) {
        fields[name] = value;
        continue;
      }
      const message = name
        ? `repeats ${name}; keep one`
        : `is not a known field; write ${closestName(excerpt(key), names) ?? `one of ${names.join(', ')}`}`;
      context.issues.push({ code: 'custom', message, input: undefined, path: [key] });
      break;
    }
    return fields;
  }, object);
}
