import { quote } from '../../domain/text/quote.js';
import { bodyBase64 } from '../fields/http.js';
import { isObject } from '../fields/object.js';
import { cloudEventId, idOfBytes, lastHeader } from '../header-ids.js';
import { dataOf, type EventData, isJsonType, jsonData, jsonValueOf, textAt, valueAsData } from './event-data.js';
import { contentTypeOf, type SourceEvent, type SourceRecord, Unmappable } from './event.js';

const STRUCTURED = /^application\/cloudevents/i;

/**
 * In binary mode the attributes are headers, and the value is the data. The content type decides, as CloudEvents' Kafka
 * binding says. A record that has neither mark is tried as structured, since some producers write no header at all.
 */
export function isBinaryMode(record: SourceRecord): boolean {
  return record.headers.some(([name]) => name.startsWith('ce_')) && !STRUCTURED.test(contentTypeOf(record) ?? '');
}

export function cloudEvent(record: SourceRecord): SourceEvent {
  return isBinaryMode(record) ? binaryEvent(record) : structuredEvent(record);
}

function binaryEvent(record: SourceRecord): SourceEvent {
  const attribute = (name: string): string | undefined => {
    const bytes = lastHeader(record.headers, `ce_${name}`);
    return (bytes && idOfBytes(bytes)) || (name === 'datacontenttype' ? contentTypeOf(record) : undefined);
  };
  return {
    attribute,
    id: () => idOf(attribute, 'header ce_'),
    data: () => (record.value?.length ? valueAsData(record, attribute('datacontenttype')) : undefined),
  };
}

function structuredEvent(record: SourceRecord): SourceEvent {
  const format = contentTypeOf(record) ?? '';
  if (STRUCTURED.test(format) && !record.isDecoded && !/^application\/cloudevents(?:\+json)?\s*(?:;|$)/i.test(format)) {
    throw new Unmappable('undecodable', `its format is ${quote(format)}; only one event in JSON can be read`);
  }
  const json = jsonValueOf(record);
  const members = json.value;
  if (!isObject(members) || members.specversion === undefined) {
    const message = 'it is not a CloudEvent: it has no ce_ headers, and no specversion in its value';
    throw new Unmappable('invalid', `${message}; for other records, write format: plain`);
  }

  const attribute = (name: string): string | undefined => {
    const value = Object.hasOwn(members, name) ? members[name] : undefined;
    if (typeof value === 'number' || typeof value === 'boolean') return textAt(json, `/${name}`);
    return (typeof value === 'string' && value) || undefined;
  };
  const data = (): EventData | undefined => {
    const contentType = attribute('datacontenttype');
    const { data: value, data_base64: base64 } = members;
    if (base64 !== undefined && base64 !== null) {
      const bytes = bodyBase64.safeParse(base64).data;
      if (!bytes) throw new Unmappable('undecodable', 'its data_base64 is not base64');
      return dataOf(bytes, contentType);
    }
    if (value === undefined || value === null) return undefined;
    // Under a JSON content type, or none, a string is itself the JSON value. Under any other, it holds the data.
    if (typeof value === 'string' && contentType && !isJsonType(contentType)) return dataOf(value, contentType);
    const isDeclaredJson = contentType !== undefined && isJsonType(contentType);
    return jsonData({ value, text: textAt(json, '/data') }, isDeclaredJson ? contentType : undefined);
  };
  return { attribute, data, id: () => idOf(attribute, 'attribute ') };
}

function idOf(attribute: (name: string) => string | undefined, kind: string): string {
  const required = (name: string): string => {
    const text = attribute(name);
    if (text === undefined) throw new Unmappable('invalid', `it has no ${kind}${name}, which every CloudEvent must`);
    return text;
  };
  return cloudEventId(required('source'), required('id'));
}
