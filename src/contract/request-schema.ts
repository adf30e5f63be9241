import { z } from 'zod';
import { FieldError, field } from './fields/field-error.js';
import * as http from './fields/http.js';
import * as policy from './fields/policy.js';
import { stringMap, text, word } from './fields/text.js';
import { duration, time } from './fields/timing.js';
import { MAX_DELAY_MS, MAX_METADATA_BYTES, MAX_NAME_LENGTH, MAX_TEXT_LENGTH } from '../domain/callback/limits.js';

// These schemas are the one source of the fields' validation, the types that producers import and the JSON Schemas.

const name = text(MAX_NAME_LENGTH);
const label = text(MAX_TEXT_LENGTH);
const delay = duration(-MAX_DELAY_MS, MAX_DELAY_MS);

const id = field(name, (written) =>
  written.includes('~')
    ? new FieldError('holds a ~, which marks the callbacks of a fan-out; write another character')
    : written,
);

export const requestSchema = z
  .object({
    id: id.describe(
      "Unique within the tenant, with no `~`: a repeat is not sent again. Left out, it comes from the record's header `id` or `ce_id`, else is derived from the record's place",
    ),
    tenant: name.describe('The merchant; `default` if left out'),
    reference: label.describe('The order number, for look-up'),
    type: label.describe('The kind of event, for look-up and for subscriptions'),
    url: http.url.describe('An http or https URL. Path and query go out as written'),
    endpoint: name.describe('A registered endpoint, in place of `url`; `*` for each one that subscribes to `type`'),
    method: policy.method.describe("The policy's if left out, usually POST"),
    headers: http.headers.describe('Sent with every attempt'),
    contentType: http.contentType.describe('`application/json` if left out, or the form type with `form`'),
    body: http.body.describe('A string goes out as its UTF-8 bytes; any other value as the text that was written'),
    bodyBase64: http.bodyBase64.describe('Raw bytes, in place of `body`'),
    form: http.form.describe('Sent form-encoded in place of `body`, or in the query for GET'),
    policy: name.describe("A policy's name; left out, the endpoint's, else the tenant's, else `default`"),
    ladder: policy.ladder.describe("The waits between attempts, such as `5s`, in place of the policy's"),
    maxAttempts: policy.maxAttempts.describe("Attempts in a round; with `ladder` alone, that ladder's length + 1"),
    ack: policy.ack.describe("What counts as received, in place of the policy's rule"),
    timeout: policy.timeout.describe('A duration, for the whole of one exchange'),
    deliverAt: time.describe('When it is first due: RFC 3339 with a zone, or epoch seconds or milliseconds'),
    delay: delay.describe("A duration added to `deliverAt`, else to the record's timestamp. It may be negative"),
    expiresAt: time.describe('No attempt starts after this time'),
    orderingKey: label.describe("The tenant's callbacks with this key go one at a time, in their partition's order"),
    metadata: stringMap(MAX_METADATA_BYTES, (pairs) => Object.fromEntries(pairs)).describe('Returned in the outcome'),
  })
  .partial()
  .describe('Asks for one HTTP callback');

export const commandSchema = z
  .object({
    action: word(['cancel', 'reschedule', 'retry']).describe('What to do with the callback'),
    id: text(2 * MAX_NAME_LENGTH + 1).describe("The callback's id. A fan-out's id stands for each of its callbacks"),
    tenant: name.optional().describe('`default` if left out'),
    commandId: name.optional().describe('Makes a command that is produced twice take effect once'),
    deliverAt: time.optional().describe('With `reschedule`: the time of the next attempt'),
    delay: delay
      .optional()
      .describe("With `reschedule`: a duration added to `deliverAt`, else to the record's timestamp"),
  })
  .describe('Changes a callback. It has the same Kafka key as its request');
