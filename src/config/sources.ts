import { isMap, isScalar, visit } from 'yaml';
import { z } from 'zod';
import { FieldError, field, messageOf } from '../contract/fields/field-error.js';
import { closedObject } from '../contract/fields/object.js';
import { parseTime, timeAdvice } from '../contract/fields/parse-time.js';
import { text, word } from '../contract/fields/text.js';
import { requestSchema } from '../contract/request-schema.js';
import { typeFilterOf } from '../contract/sources/mapping.js';
import {
  MAPPED_FIELDS,
  type MappedField,
  type Selector,
  type Source,
  SOURCE_FORMATS,
} from '../contract/sources/source.js';
import { MAX_NAME_LENGTH, MAX_TEXT_LENGTH } from '../domain/callback/limits.js';
import type { Policies } from '../domain/policy/policy.js';
import { quote } from '../domain/text/quote.js';
import { normalizeName } from '../domain/text/spelling.js';
import type { YamlFile } from './yaml-file.js';

/** A name goes into a consumer group's name, a metric's label and the ids of plain records. */
const NAME = /^[\w.-]{1,64}$/;
const TOPIC = /^[\w.-]{1,249}$/;
/** What follows the prefix in the names of callbackd's own topics. */
const OWN_TOPIC = /^(?:requested|outcome|rejected|health|retry\.\w+|internal\..+)$/;

const topic = field(z.string("is missing; write the topic's name"), (written) =>
  TOPIC.test(written) ? written : new FieldError("is not a topic's name; write one, in letters, digits and . _ -"),
);

const pointer = field(text(MAX_TEXT_LENGTH), (written) => {
  if (written.startsWith('/')) return /~(?![01])/.test(written) ? new FieldError('has a ~; write it as ~0') : written;
  const steps = written
    .replace(/^\$/, '')
    .split(/[./[\]]+/)
    .filter(Boolean);
  return new FieldError(`is not a JSON pointer; write /${steps.join('/') || 'merchantId'}`);
}).describe("A JSON pointer into the event's data, such as /order/merchantId");

const attribute = field(text(MAX_NAME_LENGTH), (written) => {
  const meant = written.replace(/^ce[_-]/i, '').toLowerCase();
  if (!/^[a-z\d]+$/.test(meant)) return new FieldError("is not an attribute's name, which has only a to z and digits");
  return meant;
}).describe("One of a CloudEvent's attributes, such as subject");

const place = closedObject(
  {
    field: pointer.optional(),
    header: text(MAX_NAME_LENGTH).optional().describe('The name of a Kafka header'),
    key: z.literal(true, 'is not true; write key: true').optional().describe("The record's key"),
    attribute: attribute.optional(),
  },
  '{ field: /merchantId }',
);

/** A union would report only that neither of its options fits, so the option is chosen here, and its faults passed on. */
function selector(name: MappedField) {
  const options = z.toJSONSchema(place, { target: 'draft-7', io: 'input' });
  const wire = z.unknown().meta({ anyOf: [{ type: ['string', 'number'] }, { ...options, $schema: undefined }] });
  return wire.transform((written, context): Selector => {
    const fail = (message: string, path: PropertyKey[] = [], input?: unknown): never => {
      context.issues.push({ code: 'custom', message, path, input });
      return z.NEVER;
    };
    if (typeof written === 'string') {
      const fault = constantFault(name, written);
      return fault ? fail(fault) : { constant: written };
    }
    const { data, error } = place.safeParse(written, { reportInput: true });
    const [issue] = error?.issues ?? [];
    if (issue) return fail(issue.message, issue.path, issue.input);
    if (Object.keys(data!).length === 1) return data as Selector;
    return fail('must name one place; write one of field, header, key and attribute, as in { field: /merchantId }');
  });
}

function constantFault(name: MappedField, written: string): string | undefined {
  if (name === 'id') return 'is a constant, which would make every event a repeat of the first; write { field: /id }';
  if (/^(?:\/|\$\.)/.test(written)) {
    return `${quote(written)} would be the same for every event; to take it from the data, write { field: /… }`;
  }
  const [issue] = requestSchema.shape[name].safeParse(written, { reportInput: true }).error?.issues ?? [];
  return issue && messageOf(issue);
}

const TYPES_ADVICE = 'is not a list of types; write one such as [payment.*, refund.succeeded]';
const types = field(z.union([z.string(), z.array(z.string())], TYPES_ADVICE), (written) => {
  const list = typeof written === 'string' ? written.split(',').map((type) => type.trim()) : written;
  if (list.length === 0) return new FieldError('would pass over every event; name a type, or leave types out');
  const faulty = list.find((type) => !/^[^*]*\*?$/.test(type) || type === '');
  if (faulty === undefined) return list;
  return new FieldError('is not a type; write a whole one, or its start and a *', { shown: quote(faulty) });
});

const from = field(z.union([z.string(), z.number()], 'is not latest, earliest or a time'), (written) => {
  const start = String(written).toLowerCase();
  if (start === 'latest' || start === 'earliest') return start;
  const advice = /^\d/.test(start) ? timeAdvice(written) : 'is not known; write latest, earliest or a time';
  return parseTime(written) ?? new FieldError(advice);
});

const sourceSchema = closedObject(
  {
    topic: topic.describe('A topic that exists already. callbackd only reads it'),
    format: word(SOURCE_FORMATS).describe('How its records hold events'),
    types: types.optional().describe('Other events are passed over; `payment.*` matches by its start'),
    from: from.optional().describe('Where a new source starts: `latest` if left out, `earliest`, or a time'),
    id: selector('id').optional().describe("The format's own if left out"),
    tenant: selector('tenant').optional().describe('`default` if left out'),
    type: selector('type').optional().describe("The format's own if left out"),
    reference: selector('reference').optional(),
    url: selector('url').optional(),
    endpoint: selector('endpoint').optional().describe("With neither this nor `url`, all of the tenant's endpoints"),
    orderingKey: selector('orderingKey').optional(),
    policy: selector('policy').optional(),
    body: closedObject({ field: pointer }, '{ field: /order }').optional().describe("The event's data if left out"),
  },
  '{topic: payments.events, format: cloudevents}',
);

export const sourcesSchema = z.record(z.string(), sourceSchema, 'is not a map; write each source under its name');

/**
 * Without this, YAML would read `tenant: 0042` as the number 42. It also refuses a name with no value, which would
 * otherwise count as left out: an empty `url:` would send the events to the tenant's endpoints.
 */
export function keepSourcesAsWritten(file: YamlFile): void {
  const { contents } = file.document;
  const isSources = ({ key }: { key: unknown }): boolean => normalizeName(String(key)) === 'sources';
  const section = isMap(contents) ? contents.items.find(isSources)?.value : undefined;
  if (!isMap(section)) return;
  visit(section, {
    Scalar(role, scalar) {
      if (role !== 'key' && typeof scalar.value === 'number') scalar.value = scalar.source;
    },
    Pair(_, { key, value }, parents) {
      if (value !== null && !(isScalar(value) && (value.value ?? '') === '')) return;
      const path = parents.flatMap((parent) => ('key' in parent ? String(parent.key) : []));
      throw file.faultAt(['sources', ...path, String(key)], 'has no value; write one after ": ", or leave it out');
    },
  });
}

/** Checks each source as a whole. `topicPrefix` is that of callbackd's own topics. */
export function resolveSources(
  written: z.output<typeof sourcesSchema>,
  file: YamlFile,
  known: { policies: Policies; topicPrefix: string },
): Source[] {
  return Object.entries(written).map(([name, given]) => {
    const source: Source = { ...given, name, from: given.from ?? 'latest' };
    const fault = faultOf(source, known);
    if (fault) throw file.faultAt(['sources', name, ...(fault.at ? [fault.at] : [])], fault.problem);
    return source;
  });
}

function faultOf(
  source: Source,
  { policies, topicPrefix }: { policies: Policies; topicPrefix: string },
): { at?: keyof Source; problem: string } | undefined {
  const { name, topic, format, types, url, endpoint, policy } = source;
  if (!NAME.test(name)) return { problem: "is not a source's name; write up to 64 letters, digits and . _ -" };
  if (topic.startsWith(`${topicPrefix}.`) && OWN_TOPIC.test(topic.slice(topicPrefix.length + 1))) {
    return {
      at: 'topic',
      problem: `${quote(topic)} is one of callbackd's own; name a topic that it does not write to`,
    };
  }
  if (url && endpoint) return { at: 'endpoint', problem: 'and url are both given; keep one' };
  if (types && !typeFilterOf(source)) {
    return { at: 'types', problem: 'has nothing to compare with; say where the type is, as in type: { field: /type }' };
  }
  const byAttribute = MAPPED_FIELDS.find((each) => source[each] && 'attribute' in source[each]);
  if (byAttribute && format !== 'cloudevents') {
    return { at: byAttribute, problem: 'names an attribute, which only CloudEvents have; write a field or a header' };
  }
  if (policy && 'constant' in policy && !policies.has(policy.constant)) {
    const problem = `${quote(policy.constant)} is not a policy; write one of ${[...policies.keys()].join(', ')}`;
    return { at: 'policy', problem };
  }
  return undefined;
}
