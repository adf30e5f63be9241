import { isUtf8 } from 'node:buffer';
import { isObject } from '../fields/object.js';
import { itemsOf, membersOf } from '../json-text.js';
import { otherFraming } from '../other-framings.js';
import { type SourceRecord, Unmappable } from './event.js';

/** JSON with the text that it was parsed from, which alone has a number's digits and the producer's spacing. */
export interface Json {
  text: string;
  value: unknown;
}

/** What the merchant gets. A string stands for its UTF-8 bytes. */
export interface EventData {
  content: string | Buffer;
  /** Undefined means JSON. */
  contentType?: string;
  json?: Json;
}

const PLAIN_TEXT = 'text/plain; charset=utf-8';

export function isJsonType(contentType: string): boolean {
  return /^[^;]*[/+]json\s*(?:;|$)/i.test(contentType);
}

export function parseJson(text: string): Json | undefined {
  try {
    return { text, value: JSON.parse(text.startsWith('\ufeff') ? text.slice(1) : text) };
  } catch {
    return undefined;
  }
}

/** For a format whose values are JSON. */
export function jsonValueOf(record: SourceRecord): Json {
  const json = isUtf8(record.value!) && parseJson(record.value!.toString());
  if (!json) throw notJson(record);
  return json;
}

/** The record's value as the event's data. Without a content type it must be text, since nobody could read it otherwise. */
export function valueAsData(record: SourceRecord, contentType: string | undefined): EventData {
  if (record.isDecoded) return jsonData(jsonValueOf(record));
  const data = dataOf(record.value!, contentType);
  if (data.json || (contentType !== undefined && !isJsonType(contentType))) return data;
  const isPlainText =
    contentType === undefined &&
    typeof data.content === 'string' &&
    !/^\s*[{[]/.test(data.content) &&
    !otherFraming(record.value!, record.headers);
  if (!isPlainText) throw notJson(record);
  return data;
}

/** Data of any kind. It is parsed if it can be, so that fields can be taken from it. */
export function dataOf(written: string | Buffer, contentType?: string): EventData {
  const content = typeof written !== 'string' && isUtf8(written) ? written.toString() : written;
  if (typeof content !== 'string') return { content, contentType: contentType ?? 'application/octet-stream' };
  const json = parseJson(content);
  return { content, json, contentType: contentType ?? (json ? undefined : PLAIN_TEXT) };
}

export function jsonData(json: Json, contentType?: string): EventData {
  return { content: json.text, json, contentType };
}

/** Follows a JSON pointer (RFC 6901). Returns undefined if nothing is there, or `null`. */
export function valueAt({ value }: Json, pointer: string): unknown {
  let found = value;
  for (const step of stepsOf(pointer)) {
    const isThere = Array.isArray(found)
      ? /^(?:0|[1-9]\d*)$/.test(step)
      : isObject(found) && Object.hasOwn(found, step);
    if (!isThere) return undefined;
    found = (found as Record<string, unknown>)[step];
  }
  return found ?? undefined;
}

/** The text of a value that `valueAt` has found, exactly as it was written. */
export function textAt({ text }: Json, pointer: string): string {
  return stepsOf(pointer).reduce(
    (outer, step) => (outer.trimStart().startsWith('[') ? itemsOf(outer)[Number(step)] : membersOf(outer).get(step))!,
    text,
  );
}

function stepsOf(pointer: string): string[] {
  const steps = pointer.slice(1).split('/');
  return pointer.includes('~') ? steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')) : steps;
}

function notJson({ value, headers }: SourceRecord): Unmappable {
  return new Unmappable('undecodable', otherFraming(value!, headers) ?? 'the value is not JSON in UTF-8');
}
