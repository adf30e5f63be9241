import { z } from 'zod';
import { detailsOf, messageOf } from './fields/field-error.js';
import { url } from './fields/http.js';
import { isAbsent, isObject } from './fields/object.js';
import { ISSUER_KINDS } from '../domain/commands/command-log.js';
import { type Command, type Input, type RejectionReason, rejectionOf } from '../domain/callback/input.js';
import { MAX_RECORD_BYTES } from '../domain/callback/limits.js';
import { similarNamesIn } from './misnamed.js';
import { excerpt } from '../domain/text/quote.js';
import { matchedSchema } from '../domain/replay/condition.js';
import { commandSchema, requestSchema } from './request-schema.js';
import { normalizeName, nameMatcher } from '../domain/text/spelling.js';

export const DEFAULT_TENANT = 'default';
const MAX_UNKNOWN_FIELDS = 20;

/** What is known of a record besides its value. */
export interface RecordContext {
  /** Returns the id in the record's headers, which is used for a request that has none in its value. */
  headerId?: () => string | undefined;
  /** Returns the id for a request that has none in its value or its headers, such as one derived from its offset. */
  defaultId: () => string;
  /** The record comes from the API's own topic. Only such a record may change a callback's address. */
  internal?: boolean;
}

type Fields = Record<string, unknown>;

// Every request goes through this schema, and the compiled form takes a third of the time.
const compiledRequestSchema = z.compile(requestSchema);
/** The fields that only the API writes. In a producer's record they are unknown fields like any other. */
const INTERNAL_FIELDS = {
  by: z.object({ kind: z.enum(ISSUER_KINDS), name: z.string() }).optional(),
  bodyHash: z.string().optional(),
  once: z.boolean().optional(),
  endpointUrlHash: z.string().optional(),
  expected: z.object({ stages: z.array(z.int().nullable()), exact: z.boolean() }).optional(),
  matched: matchedSchema.optional(),
};
const internalCommandSchema = commandSchema.extend({
  url: url.optional(),
  sealedUrl: z.string().optional(),
  ...INTERNAL_FIELDS,
});
const FIELDS = [...new Set([...Object.keys(requestSchema.shape), ...Object.keys(commandSchema.shape)])];
/** A request has at most one field of each of these sets. */
const ALTERNATIVES = [
  ['url', 'endpoint'],
  ['body', 'bodyBase64', 'form'],
];
export const fieldNamed = nameMatcher(FIELDS);
const fieldsLike = similarNamesIn(FIELDS);

/** Validates a record's fields, and returns the request or the command that they make, or a rejection. */
export function readEntries(entries: Iterable<[string, unknown]>, context: RecordContext): Input {
  const fields: Fields = {};
  const unknown: string[] = [];
  let repeated: string | undefined;
  for (const [written, value] of entries) {
    const name = context.internal && Object.hasOwn(INTERNAL_FIELDS, written) ? written : fieldNamed(written);
    if (isAbsent(value) && !(name === 'body' && value === '')) continue;
    if (name === undefined) {
      unknown.push(written);
    } else if (fields[name] === undefined) {
      fields[name] = value;
    } else if (fields[name] !== value) {
      repeated = `${name} is given twice, the second time as ${excerpt(written)}; keep one`;
    }
  }
  const isRequest = fields.action === undefined;
  if (isRequest) fields.id ??= context.headerId?.();
  const problem = repeated ?? misnamedField(unknown, fields);
  if (isRequest) fields.id ??= context.defaultId();
  if (problem) return refuse(fields, problem);
  if (!isRequest) return readCommand(fields, context);
  return readRequest(fields, unknown.slice(0, MAX_UNKNOWN_FIELDS).map(excerpt));
}

/** A misspelled field is an error, because ignoring it would change what is sent, when, or for whom. */
function misnamedField(unknown: string[], fields: Fields): string | undefined {
  for (const written of unknown) {
    const meant = fieldsLike(written).find((name) => isMissing(fields, name));
    if (meant) return `${excerpt(written)} is not a known field; write ${meant}, or leave it out`;
  }
  return undefined;
}

/** Whether the record could have this field, and has neither the field nor an alternative to it. */
function isMissing(fields: Fields, name: string): boolean {
  const alternatives = ALTERNATIVES.find((names) => names.includes(name)) ?? [name];
  if (alternatives.some((each) => fields[each] !== undefined)) return false;
  // A request with no `url` gets a message of its own, which lists the unknown fields.
  if (fields.action === undefined) return name !== 'url' && name !== 'commandId';
  const isTime = name === 'deliverAt' || name === 'delay';
  return isTime ? actionOf(fields) !== 'cancel' : name in commandSchema.shape;
}

const actionOf = (fields: Fields): Command['action'] | undefined =>
  commandSchema.shape.action.safeParse(fields.action).data;

function readRequest(fields: Fields, unknown: string[]): Input {
  // A producer whose serializer has no optional fields writes an empty value for each field that it does not use.
  if (fields.body === '' && (fields.bodyBase64 ?? hasContent(fields.form))) fields.body = undefined;
  if (isObject(fields.ack) && isUnsetAck(fields.ack)) fields.ack = undefined;

  const parsed = compiledRequestSchema.safeParse(fields, { reportInput: true });
  if (!parsed.success) return refuseFor(fields, parsed.error);
  const request = parsed.data as typeof parsed.data & { id: string; tenant: string; unknownFields?: string[] };
  const problem = conflictBetweenFields(request, unknown);
  if (problem) return refuse(fields, problem);

  request.tenant ??= DEFAULT_TENANT;
  if (request.bodyBase64) {
    request.body = request.bodyBase64;
    delete request.bodyBase64;
  }
  if ((request.body?.length ?? 0) > MAX_RECORD_BYTES) {
    return refuse(fields, 'body is over the limit of 1 MiB; send less, or a link to the content', 'too_large');
  }
  if (fields.commandId !== undefined) unknown.push('commandId');
  if (unknown.length > 0) request.unknownFields = unknown;
  return { kind: 'request', request };
}

const hasContent = (map: unknown): boolean => (map instanceof Map ? map.size : Object.keys(map ?? {}).length) > 0;

/** `{}` asks for any 2xx status, but a rule that has fields and leaves them all empty was never filled in. */
function isUnsetAck(ack: Fields): boolean {
  const entries = Object.entries(ack);
  const isEmpty = ([name, value]: [string, unknown]): boolean =>
    isAbsent(value) ||
    (Array.isArray(value) && value.length === 0) ||
    (value === false && normalizeName(name) === 'ignorecase');
  return entries.length > 0 && entries.every(isEmpty);
}

function conflictBetweenFields(request: z.output<typeof requestSchema>, unknown: string[]): string | undefined {
  const { url, endpoint, body, bodyBase64, form, contentType, headers } = request;
  if (url && endpoint) return 'url and endpoint are both given; keep one';
  if (!url && !endpoint) {
    const ignored = unknown.length > 0 ? ` (not known: ${unknown.join(', ')})` : '';
    return `url is missing${ignored}; write the receiver's address as url, or name a registered endpoint`;
  }
  if (body ? (bodyBase64 ?? form) : bodyBase64 && form) {
    return `${body ? 'body' : 'bodyBase64'} and ${form ? 'form' : 'bodyBase64'} are both given; keep one`;
  }
  const differs = ([name, value]: [string, string]): boolean => /^content-type$/i.test(name) && value !== contentType;
  if (contentType && headers && Object.entries(headers).some(differs)) {
    return 'contentType and the Content-Type in headers differ; keep one';
  }
  return undefined;
}

function readCommand(fields: Fields, { internal }: RecordContext): Input {
  if (fields.id === undefined)
    return refuse(fields, 'id is missing; write the id of the callback that the action is for');
  const action = actionOf(fields);
  // Producers often write a cancel as a copy of the request with `action` added, so these fields are ignored.
  const given = action === 'cancel' ? { ...fields, url: undefined, deliverAt: undefined, delay: undefined } : fields;
  if (action && given.url !== undefined && !(internal && action === 'retry')) {
    return refuse(fields, 'url is not for a command; leave it out, or use POST /v1/callbacks/{id}/retry');
  }
  // The API writes an address that has credentials as an object, `{ masked, sealed }`. During an upgrade, a worker that
  // knows only format 1 rejects that, where it would have sent the masked address if it were a string.
  const address = isObject(given.url) ? { url: given.url.masked, sealedUrl: given.url.sealed } : { url: given.url };
  const parsed = internalCommandSchema.safeParse(
    { ...given, ...(action ? address : { url: undefined }) },
    { reportInput: true },
  );
  if (!parsed.success) return refuseFor(fields, parsed.error);

  const command = { ...parsed.data, tenant: parsed.data.tenant ?? DEFAULT_TENANT };
  const timed = command.deliverAt !== undefined || command.delay !== undefined;
  if (action === 'reschedule' && !timed) return refuse(fields, 'reschedule has no time; write deliverAt or delay');
  if (action === 'retry' && timed) {
    return refuse(
      fields,
      'retry makes an attempt now, and takes no deliverAt or delay; write reschedule for a later one',
    );
  }
  return { kind: 'command', command };
}

function refuseFor(fields: Fields, { issues }: z.ZodError): Input {
  const shown = issues.slice(0, 3);
  const reason = shown.map((issue) => detailsOf(issue).reason).find(Boolean);
  return refuse(fields, [...new Set(shown.map(messageOf))].join('. '), reason);
}

/** Builds a rejection, with as much of the record's id, tenant, reference and type as is valid. */
export function refuse(
  fields: Fields,
  message: string,
  reason: RejectionReason = 'invalid',
): Extract<Input, { kind: 'rejection' }> {
  const { tenant, reference, type } = requestSchema.shape;
  const identity = {
    id: (fields.action === undefined ? tenant : commandSchema.shape.id).safeParse(fields.id).data,
    tenant: tenant.safeParse(fields.tenant ?? DEFAULT_TENANT).data,
    reference: reference.safeParse(fields.reference).data,
    type: type.safeParse(fields.type).data,
  };
  return { kind: 'rejection', rejection: rejectionOf(identity, reason, message) };
}
