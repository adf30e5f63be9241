import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { choosePolicy } from '../domain/policy/choose-policy.js';
import { requestIdOf } from '../domain/callback/ids.js';
import type { Command, Input, Rejection, RejectionReason } from '../domain/callback/input.js';
import { jsonOf } from './json-of.js';
import { tooFarAhead } from '../domain/callback/limits.js';
import { similarNames } from './misnamed.js';
import { PRESETS } from '../domain/policy/presets.js';
import { readFields, readJson } from './read.js';
import { commandSchema, requestSchema } from './request-schema.js';
import type { Request } from '../domain/callback/request.js';
import { closestName } from '../domain/text/spelling.js';

/** A Date, RFC 3339 with a zone, or epoch seconds or milliseconds. */
type Time = Date | string | number;

/** Asks for one HTTP callback. `body` is a string, bytes, or a value to be sent as JSON. */
export type CallbackRequest = Omit<z.input<typeof requestSchema>, 'url' | 'endpoint' | 'deliverAt' | 'expiresAt'> & {
  deliverAt?: Time;
  expiresAt?: Time;
} & ({ url: string; endpoint?: undefined } | { endpoint: string; url?: undefined });

/** Cancels, reschedules or retries a callback. */
export type CallbackCommand = Omit<z.input<typeof commandSchema>, 'deliverAt'> & {
  deliverAt?: Time;
  /** The `orderingKey` of the request, if it had one. It is used only to give the command the same Kafka key. */
  orderingKey?: string | number;
};

/** A message for the topic `callback.requested`. */
export interface KafkaRecord {
  /** The `orderingKey` or, without one, the id, so that a request and its commands share a partition. */
  key: string;
  value: string;
}

/** The service would reject this record. The message names the field, its value and what to write. */
export class InvalidRecordError extends Error {
  override readonly name = 'InvalidRecordError';

  constructor(
    message: string,
    readonly reason: RejectionReason = 'invalid',
  ) {
    super(message);
  }
}

const CONTEXT = { defaultId: () => '' };

/**
 * Builds the Kafka record for a request, or throws an `InvalidRecordError`. A request with no id gets a random one, so
 * that the callback is sent once even if the record is produced twice.
 */
export function requestRecord(request: CallbackRequest): KafkaRecord {
  const { body, ...rest } = request;
  const content = body instanceof Uint8Array && body.length > 0 && !rest.bodyBase64 ? { bodyBase64: body } : { body };
  const fields = { ...rest, id: String(request.id ?? '') ? request.id : randomUUID(), ...content };
  const value = serialize(fields, requestSchema);
  const read = (throwIfRejected(readJson(Buffer.from(value), CONTEXT)) as { request: Request }).request;
  // The policy's name is left out of this check, because only the service knows which policies exist.
  const policy = choosePolicy(PRESETS, { ...read, policy: undefined });
  throwRejection('reason' in policy ? policy : tooFarAhead(read, Date.now()));
  return { key: read.orderingKey ?? read.id, value };
}

/** Builds the Kafka record for a command, with the same key as its request, or throws an `InvalidRecordError`. */
export function commandRecord({ orderingKey, ...command }: CallbackCommand): KafkaRecord {
  if (!command.action) throw new InvalidRecordError('action is missing; write cancel, reschedule or retry');
  const value = serialize(command, commandSchema);
  const read = (throwIfRejected(readJson(Buffer.from(value), CONTEXT)) as { command: Command }).command;
  throwRejection(tooFarAhead(read, Date.now()));
  return { key: String(orderingKey ?? '') || requestIdOf(read.id), value };
}

/** Checks the fields before it serializes them, since JSON would turn NaN or an invalid Date into an absent field. */
function serialize(fields: object, { shape }: z.ZodObject): string {
  const names = Object.keys(shape);
  const [unknown] = Object.entries(fields).find(([name, value]) => value !== undefined && !names.includes(name)) ?? [];
  if (unknown !== undefined) {
    const advice = similarNames(unknown, names)[0] ?? closestName(unknown, names) ?? `one of ${names.join(', ')}`;
    throw new InvalidRecordError(`${unknown} is not a known field; write ${advice}`);
  }
  throwIfRejected(readFields(fields, CONTEXT));
  try {
    return jsonOf(fields);
  } catch {
    throw new InvalidRecordError("a field can't be written as JSON; write a plain object in place of a Map");
  }
}

function throwIfRejected(input: Input): Input {
  if (input.kind === 'rejection') throwRejection(input.rejection);
  return input;
}

function throwRejection(rejection: Rejection | undefined): void {
  if (rejection) throw new InvalidRecordError(rejection.message, rejection.reason);
}
