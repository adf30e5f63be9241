import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { choosePolicy } from '../domain/policy/choose-policy.js';
import { requestIdOf } from '../domain/callback/ids.js';
import type { Command, Input, Rejection, RejectionReason } from '../domain/callback/input.js';
import { jsonOf } from './json-of.js';
import { tooFarAhead } from '../domain/callback/limits.js';
import { resembled } from './misnamed.js';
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
  /** The request's, if it had one. It only gives the command the same Kafka key. */
  orderingKey?: string | number;
};

/** A message for the topic `callback.requested`. */
export interface KafkaRecord {
  /** The `orderingKey`, else the id, so that a request and its commands share a partition. */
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

const PROVENANCE = { defaultId: () => '' };

/** Throws an `InvalidRecordError`. A request with no id gets a random one, so that producing the record twice sends it once. */
export function requestRecord(request: CallbackRequest): KafkaRecord {
  const { body, ...rest } = request;
  const content = body instanceof Uint8Array && body.length > 0 && !rest.bodyBase64 ? { bodyBase64: body } : { body };
  const fields = { ...rest, id: String(request.id ?? '') ? request.id : randomUUID(), ...content };
  const value = written(fields, requestSchema);
  const read = (checked(readJson(Buffer.from(value), PROVENANCE)) as { request: Request }).request;
  // Only the service knows the names of its policies.
  const policy = choosePolicy(PRESETS, { ...read, policy: undefined });
  refuseIf('reason' in policy ? policy : tooFarAhead(read, Date.now()));
  return { key: read.orderingKey ?? read.id, value };
}

/** Throws an `InvalidRecordError`. The key is that of the command's request. */
export function commandRecord({ orderingKey, ...command }: CallbackCommand): KafkaRecord {
  if (!command.action) throw new InvalidRecordError('action is missing; write cancel, reschedule or retry');
  const value = written(command, commandSchema);
  const read = (checked(readJson(Buffer.from(value), PROVENANCE)) as { command: Command }).command;
  refuseIf(tooFarAhead(read, Date.now()));
  return { key: String(orderingKey ?? '') || requestIdOf(read.id), value };
}

/** The fields are checked before they are written, since JSON would turn NaN or an invalid Date into an absent field. */
function written(fields: object, { shape }: z.ZodObject): string {
  const names = Object.keys(shape);
  const [unknown] = Object.entries(fields).find(([name, value]) => value !== undefined && !names.includes(name)) ?? [];
  if (unknown !== undefined) {
    const advice = resembled(unknown, names)[0] ?? closestName(unknown, names) ?? `one of ${names.join(', ')}`;
    throw new InvalidRecordError(`${unknown} is not a known field; write ${advice}`);
  }
  checked(readFields(fields, PROVENANCE));
  try {
    return jsonOf(fields);
  } catch {
    throw new InvalidRecordError("a field can't be written as JSON; write a plain object in place of a Map");
  }
}

function checked(input: Input): Input {
  if (input.kind === 'rejection') refuseIf(input.rejection);
  return input;
}

function refuseIf(rejection: Rejection | undefined): void {
  if (rejection) throw new InvalidRecordError(rejection.message, rejection.reason);
}
