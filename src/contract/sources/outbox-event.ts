import { idOfBytes, lastHeader } from '../header-ids.js';
import { isConnectEnvelope } from '../read.js';
import { type EventData, type Json, jsonData, jsonValueOf, parseJson, textAt, valueAt } from './event-data.js';
import { type SourceEvent, type SourceRecord, Unmappable } from './event.js';

const QUOTE = 0x22;
const OPENING_BRACE = 0x7b;

/** A record of Debezium's outbox event router. */
export function outboxEvent(record: SourceRecord): SourceEvent {
  return { id: () => idOf(record), data: () => payloadOf(record), unwrap };
}

function idOf({ headers }: SourceRecord): string {
  const header = lastHeader(headers, 'id');
  const id = header && unwrap(header);
  if (id?.length) return idOfBytes(id);
  throw new Unmappable('invalid', "it has no header id, which Debezium's outbox event router always writes");
}

/** The payload is an object if the router expands it, and otherwise JSON in a string. */
function payloadOf(record: SourceRecord): EventData | undefined {
  const payload = withoutEnvelope(jsonValueOf(record));
  if (payload === undefined || payload.value === '') return undefined;
  const json = typeof payload.value === 'string' ? parseJson(payload.value) : payload;
  if (!json) throw new Unmappable('undecodable', 'its payload is a string that does not hold JSON');
  return jsonData(json);
}

/** Connect's JSON converter writes a key or a header in quotes, and with `schemas.enable` in an envelope too. */
function unwrap(bytes: Buffer): Buffer | undefined {
  const written = (bytes[0] === QUOTE || bytes[0] === OPENING_BRACE) && parseJson(bytes.toString());
  if (!written) return bytes;
  const json = withoutEnvelope(written);
  return json && Buffer.from(typeof json.value === 'string' ? json.value : json.text);
}

/** Returns undefined for `null`. */
function withoutEnvelope(json: Json): Json | undefined {
  if (!isConnectEnvelope(json.value)) return json.value === null ? undefined : json;
  const value = valueAt(json, '/payload');
  return value === undefined ? undefined : { value, text: textAt(json, '/payload') };
}
