import { isUtf8 } from 'node:buffer';
import { digest, EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import type { Rejection } from '../../domain/callback/input.js';
import { MAX_NAME_LENGTH, MAX_RECORD_BYTES, MAX_TEXT_LENGTH } from '../../domain/callback/limits.js';
import type { Request } from '../../domain/callback/request.js';
import { subscribes } from '../../domain/tenant/subscription.js';
import { idOfBytes, lastHeader } from '../header-ids.js';
import { readEntries, refuse } from '../read-fields.js';
import { cloudEvent, isBinaryMode } from './cloud-event.js';
import { dataOf, type EventData, type Json, jsonData, textAt, valueAsData, valueAt } from './event-data.js';
import { contentTypeOf, type SourceEvent, type SourceRecord, Unmappable } from './event.js';
import { outboxEvent } from './outbox-event.js';
import { MAPPED_FIELDS, type MappedField, type PassReason, type Selector, type Source } from './source.js';

/** An envelope, or data from which a `body` is cut, may be larger than a request. Beyond this it is not even parsed. */
const MAX_VALUE_MIB = 8;

/** Where each format has an event's type. */
const OWN_TYPE: Record<Source['format'], Selector | undefined> = {
  cloudevents: { attribute: 'type' },
  'debezium-outbox': { header: 'eventType' },
  plain: undefined,
};

/** If one of these were left out because the event lacks it, the callback would go to someone else, or go twice. */
const REQUIRED: MappedField[] = ['id', 'tenant', 'url', 'endpoint'];

export type Mapped =
  /** `value` is the request as a record for the topic `requested`. */
  | { result: 'relayed'; request: Request; value: Buffer; traceparent?: string }
  | { result: 'rejected'; rejection: Rejection }
  | { result: PassReason };

type Fields = Partial<Record<MappedField | 'contentType', string>>;

/** What `types` is compared with. A constant `type` renames the events that are wanted, and so can't choose them. */
export function typeFilterOf({ type, format }: Pick<Source, 'type' | 'format'>): Selector | undefined {
  return type && !('constant' in type) ? type : OWN_TYPE[format];
}

/**
 * Says whether a record can be passed over without a look at its value. Most of a shared topic goes this way, so its
 * values are never parsed, and their schemas never fetched.
 */
export function passReasonOf(source: Source, record: SourceRecord): PassReason | undefined {
  if (typeof source.from === 'number' && record.timestamp >= 0 && record.timestamp < source.from) return 'before_start';
  const hasAttributeHeaders = source.format === 'cloudevents' && isBinaryMode(record);
  // A CloudEvent that has no data has no value either, and is an event all the same.
  if (record.value === null && !record.unreadable && (!hasAttributeHeaders || readsData(source))) return 'tombstone';

  const filter = source.types && typeFilterOf(source);
  if (!filter || 'field' in filter || (source.format === 'cloudevents' && !hasAttributeHeaders)) return undefined;
  const type = new Reader(source, record).fromEnvelope(filter);
  return type !== undefined && !subscribes(source.types, type.toString()) ? 'unwanted_type' : undefined;
}

/**
 * Maps a record for which `passReasonOf` has no reason. The request is built field by field and the data is only ever
 * its body, so nothing in an event can make a command, or set a field that the source does not map.
 */
export function mapRecord(source: Source, record: SourceRecord): Mapped {
  const fields: Fields = {};
  try {
    return toRequest(source, record, fields);
  } catch (error) {
    if (!(error instanceof Unmappable)) throw error;
    // The default tenant must not be assumed for an event whose own could not be read.
    const tenant = fields.tenant ?? (source.tenant && ('constant' in source.tenant ? source.tenant.constant : false));
    return { result: 'rejected', rejection: refuse({ ...fields, tenant }, error.message, error.reason).rejection };
  }
}

/** Fills `fields` as it goes, so that a rejection can name what was read before the fault. */
function toRequest(source: Source, record: SourceRecord, fields: Fields): Mapped {
  if (record.unreadable) throw new Unmappable('undecodable', record.unreadable);
  if ((record.value?.length ?? 0) > MAX_VALUE_MIB * 2 ** 20) {
    throw new Unmappable('too_large', `its value, of ${record.value!.length} bytes, is over ${MAX_VALUE_MIB} MiB`);
  }
  const reader = new Reader(source, record);
  if (source.types) {
    fields.type = reader.required('type', typeFilterOf(source)!);
    if (!subscribes(source.types, fields.type)) return { result: 'unwanted_type' };
  }
  if (!source.id) fields.id = reader.event.id();
  // A row whose payload is null is the outbox's tombstone, whether or not Connect has put an envelope around it.
  if (source.format === 'debezium-outbox' && !reader.data()) return { result: 'tombstone' };

  for (const name of MAPPED_FIELDS) {
    const selector = source[name] ?? (name === 'type' ? OWN_TYPE[source.format] : undefined);
    if (selector)
      fields[name] = REQUIRED.includes(name) ? reader.required(name, selector) : reader.text(name, selector);
  }
  // The producer can't be asked to change an id or a key that a request may not have.
  if (fields.id!.includes('~') || fields.id!.length > MAX_NAME_LENGTH) fields.id = digest(fields.id!);
  if ((fields.orderingKey?.length ?? 0) > MAX_TEXT_LENGTH) fields.orderingKey = digest(fields.orderingKey!);
  if (!fields.url) fields.endpoint ??= EVERY_ENDPOINT;

  const data = source.body ? reader.body(source.body.field) : reader.data();
  fields.contentType = data?.contentType;
  const value = Buffer.from(`${JSON.stringify(fields).slice(0, -1)}${data ? bodyMember(data) : ''}}`);
  if (value.length > MAX_RECORD_BYTES) {
    const message = `its request, of ${value.length} bytes, is over the limit of 1 MiB; send a part of the data as body`;
    throw new Unmappable('too_large', message);
  }
  const input = readEntries([...Object.entries(fields), ['body', data?.content]], { defaultId: () => '' });
  if (input.kind === 'rejection') return { result: 'rejected', rejection: input.rejection };
  const traceparent = lastHeader(record.headers, 'traceparent')?.toString() ?? reader.event.attribute?.('traceparent');
  return { result: 'relayed', request: (input as { request: Request }).request, value, traceparent };
}

/** A request's `body` goes out as it was written, so an object or an array needs no escaping, which would enlarge it. */
function bodyMember({ content, json }: EventData): string {
  if (typeof content !== 'string') return `,"bodyBase64":"${content.toString('base64')}"`;
  const isBare = json && '{['.includes(content[0]!) && '}]'.includes(content.at(-1)!);
  return `,"body":${isBare ? content : JSON.stringify(content)}`;
}

function readsData(source: Source): boolean {
  const needed = [...REQUIRED.map((name) => source[name]), source.types && typeFilterOf(source)];
  return source.body !== undefined || needed.some((selector) => selector && 'field' in selector);
}

/** Takes values from one record by a source's selectors. */
class Reader {
  readonly event: SourceEvent;
  private opened?: { data?: EventData };

  constructor(
    source: Source,
    private readonly record: SourceRecord,
  ) {
    this.event = eventOf(source, record);
  }

  data(): EventData | undefined {
    return (this.opened ??= { data: this.event.data() }).data;
  }

  required(name: MappedField, selector: Selector): string {
    const text = this.text(name, selector);
    if (text === undefined) throw new Unmappable('invalid', `${name} is missing: ${this.whyMissing(selector)}`);
    return text;
  }

  /** Undefined if it is missing, `null` or empty. */
  text(name: MappedField, selector: Selector): string | undefined {
    if ('constant' in selector) return selector.constant;
    if ('field' in selector) return this.fieldText(name, selector.field);
    const found = this.fromEnvelope(selector);
    if (!Buffer.isBuffer(found)) return found;
    // These two are only compared, so the hex of binary bytes will do.
    if (name === 'id' || name === 'orderingKey') return idOfBytes(found);
    if (isUtf8(found) && !found.includes(0)) return found.toString();
    throw new Unmappable('invalid', `${name} can't be taken from ${placeOf(selector)}, which is not text`);
  }

  fromEnvelope(selector: Selector): Buffer | string | undefined {
    if ('attribute' in selector) return this.event.attribute?.(selector.attribute);
    const written = 'header' in selector ? lastHeader(this.record.headers, selector.header) : this.record.key;
    const bytes = written && this.event.unwrap ? this.event.unwrap(written) : written;
    return bytes?.length ? bytes : undefined;
  }

  /** A string goes out as its own bytes, and any other value as the text that was written, as in a request. */
  body(field: string): EventData {
    const [json, value] = this.find(field);
    if (value === undefined) throw new Unmappable('invalid', `body is missing: ${this.whyMissing({ field })}`);
    return typeof value === 'string' ? dataOf(value) : jsonData({ value, text: textAt(json!, field) });
  }

  private fieldText(name: MappedField, field: string): string | undefined {
    const [json, value] = this.find(field);
    if (value === undefined || typeof value === 'string') return value || undefined;
    if (typeof value !== 'object') return textAt(json!, field);
    const kind = Array.isArray(value) ? 'an array' : 'an object';
    throw new Unmappable('invalid', `${name} can't be taken from ${placeOf({ field })}, which is ${kind}`);
  }

  private find(field: string): [Json | undefined, unknown] {
    const json = this.data()?.json;
    return [json, json && valueAt(json, field)];
  }

  private whyMissing(selector: Selector): string {
    if ('field' in selector) {
      const data = this.data();
      const fault = !data ? 'there is no data' : !data.json ? 'the data is not JSON' : undefined;
      if (fault) return `${fault}, so there is no field ${selector.field}`;
      if (typeof data!.json!.value === 'string') return `the data is a string, so there is no field ${selector.field}`;
    }
    const isEventType = 'header' in selector && selector.header === 'eventType';
    const advice = '; Debezium writes it with table.fields.additional.placement=type:header:eventType';
    return `${placeOf(selector)} is absent or empty${isEventType ? advice : ''}`;
  }
}

function eventOf({ name, format }: Source, record: SourceRecord): SourceEvent {
  if (format === 'cloudevents') return cloudEvent(record);
  if (format === 'debezium-outbox') return outboxEvent(record);
  return {
    // The timestamp tells the record from one at the same offset of a topic that was created again.
    id: () => `${name}:${record.partition}:${record.offset}:${record.timestamp}`,
    data: () => (record.value?.length ? valueAsData(record, contentTypeOf(record)) : undefined),
  };
}

function placeOf(selector: Selector): string {
  if ('field' in selector) return `the field ${selector.field}`;
  if ('header' in selector) return `the header ${selector.header}`;
  return 'attribute' in selector ? `the attribute ${selector.attribute}` : "the record's key";
}
