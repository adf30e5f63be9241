import { type Outcome, outcomeSchema } from '../domain/callback/outcome.js';

type AvroType = string | AvroType[] | { type: AvroType; [attribute: string]: unknown };

interface AvroField {
  name: string;
  type: AvroType;
  default?: unknown;
  doc?: string;
}

export interface AvroRecord {
  type: 'record';
  name: string;
  namespace: string;
  doc?: string;
  fields: AvroField[];
}

const NAMESPACE = 'callbackd';
const TIME = { type: 'long', logicalType: 'timestamp-millis' };
const STRINGS = { type: 'map', values: 'string' };

function optionalFields(types: Record<string, AvroType>): AvroField[] {
  return Object.entries(types).map(([name, type]) => ({ name, type: ['null', type], default: null }));
}

/** Requests and commands share one record type, because their topic has only one subject in the schema registry. */
export const REQUEST_AVRO: AvroRecord = {
  type: 'record',
  name: 'CallbackRequest',
  namespace: NAMESPACE,
  doc: 'A request or, with `action`, a command. The fields mean what they do in request.schema.json and command.schema.json',
  fields: optionalFields({
    id: 'string',
    tenant: 'string',
    reference: 'string',
    type: 'string',
    url: 'string',
    endpoint: 'string',
    method: 'string',
    headers: STRINGS,
    contentType: 'string',
    body: 'string',
    bodyBase64: 'string',
    form: STRINGS,
    policy: 'string',
    ladder: { type: 'array', items: 'string' },
    maxAttempts: 'int',
    ack: {
      type: 'record',
      name: 'Ack',
      fields: optionalFields({
        status: { type: 'array', items: 'int' },
        equals: 'string',
        json: 'string',
        xml: 'string',
        ignoreCase: 'boolean',
      }),
    },
    timeout: 'string',
    deliverAt: TIME,
    delay: 'string',
    expiresAt: TIME,
    orderingKey: 'string',
    metadata: STRINGS,
    action: 'string',
    commandId: 'string',
  }),
};

/** The outcome's fields that are RFC 3339 in JSON, and epoch milliseconds in Avro. */
const OUTCOME_TIMES = ['requestedAt', 'dueAt', 'firstAttemptAt', 'finishedAt'] as const;

// Statuses and reasons are strings, not enums, so that a new one breaks no reader.
const OUTCOME_TYPES: Partial<Record<string, AvroType>> = {
  round: 'int',
  attempts: 'int',
  totalAttempts: 'int',
  lastStatusCode: 'int',
  lastDurationMs: 'int',
  metadata: STRINGS,
  ...Object.fromEntries(OUTCOME_TIMES.map((name) => [name, TIME])),
};

export const OUTCOME_AVRO: AvroRecord = {
  type: 'record',
  name: 'CallbackOutcome',
  namespace: NAMESPACE,
  doc: outcomeSchema.description,
  fields: Object.entries(outcomeSchema.shape).map(([name, field]) => {
    const type = OUTCOME_TYPES[name] ?? 'string';
    const doc = field.description;
    return field.safeParse(null).success ? { name, type: ['null', type], default: null, doc } : { name, type, doc };
  }),
};

/** Converts an outcome to the shape that `OUTCOME_AVRO` encodes. */
export function avroOutcome(outcome: Outcome): Record<string, unknown> {
  const record: Record<string, unknown> = { ...outcome };
  for (const name of OUTCOME_TIMES) record[name] = outcome[name] === null ? null : Date.parse(outcome[name]);
  return record;
}
