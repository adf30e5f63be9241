import { z } from 'zod';
import {
  MAX_ATTEMPTS,
  MAX_DELAY_MS,
  MAX_NAME_LENGTH,
  MAX_TIMEOUT_MS,
  MIN_STEP_MS,
} from '../../domain/callback/limits.js';
import { type Ack, METHODS } from '../../domain/policy/policy.js';
import { FieldError, field } from './field-error.js';
import { closedObject } from './object.js';
import { text, word } from './text.js';
import { duration } from './timing.js';

// A request and a policy in callbackd.yaml have these fields in common.

/** Accepts a number as text too, which is how it comes from a template or an environment variable. */
const parseNumeric = (written: number): unknown =>
  typeof written === 'string' && /^\d+(?:\.\d+)?$/.test(written) ? Number(written) : written;

function wholeNumber(min: number, max: number, advice: string) {
  return z.preprocess(parseNumeric, z.int(advice).min(min, advice).max(max, advice));
}

const SHARE = 'is not a share; write a number from 0 to 1, such as 0.1';
export const share = z.preprocess(parseNumeric, z.number(SHARE).min(0, SHARE).max(1, SHARE));

const flag = z.preprocess(
  (written: boolean) => (typeof written === 'string' ? (z.stringbool().safeParse(written).data ?? written) : written),
  z.boolean('is not a boolean; write true or false'),
);

/**
 * A list, which may also be given as a single item or as one string. A list that is too long is refused before its
 * items are validated.
 */
function list<Item extends z.ZodType>(item: Item, maxItems: number, example: string) {
  const advice = `is not a list of at most ${maxItems}; write one such as ${example}`;
  return z.preprocess((written: z.input<Item>[], context): unknown => {
    const given: unknown = written;
    const items = typeof given === 'string' ? given.split(/[\s,/]+/).filter(Boolean) : [given].flat();
    if (items.length > maxItems) {
      context.issues.push({
        code: 'custom',
        message: `is over the limit of ${maxItems} items; write fewer`,
        input: items,
      });
    }
    return items;
  }, z.array(item, advice).meta({ maxItems }));
}

export const method = word(METHODS);
export const timeout = duration(1, MAX_TIMEOUT_MS);
export const ladder = list(duration(MIN_STEP_MS, MAX_DELAY_MS), MAX_ATTEMPTS - 1, '["5s", "30s", "2m"]');

export const maxAttempts = wholeNumber(
  1,
  MAX_ATTEMPTS,
  `is outside the limit; write a whole number from 1 to ${MAX_ATTEMPTS}, the first attempt included`,
);

export const statuses = list(
  wholeNumber(200, 599, 'is not a status; write a number from 200 to 599'),
  400,
  '[200, 204]',
);

const wordOrLiteral = z
  .preprocess(
    (written: string | number | boolean) => (typeof written === 'boolean' ? String(written) : written),
    text(MAX_NAME_LENGTH),
  )
  .meta({ anyOf: undefined, type: ['string', 'number', 'boolean'] });

const ackFields = {
  status: statuses.optional().describe('The statuses that count; any 2xx if left out'),
  equals: wordOrLiteral.optional().describe('The word that the body, or the value at `json` or `xml`, must be'),
  json: text(MAX_NAME_LENGTH).optional().describe('A JSON pointer into the reply, such as `/code`'),
  xml: text(MAX_NAME_LENGTH).optional().describe('The name of an XML element in the reply, such as `return_code`'),
  ignoreCase: flag.optional().describe('Compare in any case'),
};

export const ack = field(closedObject(ackFields, '{"equals": "success"}'), (written): Ack | FieldError => {
  const { status, equals, json, xml, ignoreCase } = written;
  if (json && xml) return new FieldError('has both json and xml; keep one');
  if ((json ?? xml) && equals === undefined) return new FieldError('says where to look but not for what; add equals');
  if (json && !json.startsWith('/')) {
    const pointer = `/${json.replace(/^\$\.?/, '').replaceAll('.', '/')}`;
    return new FieldError(`is not a JSON pointer; write ${JSON.stringify(pointer)}`, {
      key: 'json',
      shown: JSON.stringify(json),
    });
  }
  if (xml && !/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(xml)) {
    const advice = "is not an element's name; write the name alone, such as return_code";
    return new FieldError(advice, { key: 'xml', shown: JSON.stringify(xml) });
  }
  const rule: Ack = { ...written };
  if (status?.length === 0) delete rule.status;
  if (!ignoreCase) delete rule.ignoreCase;
  return rule;
});
