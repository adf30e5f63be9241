import protobuf, { type Field, type MapField, type Type } from 'protobufjs';
import protojson from 'protobufjs/ext/protojson.js';
import { jsonOf } from '../../contract/json-of.js';
import { normalizeName } from '../../domain/text/spelling.js';
import type { Decoder, SchemaTexts } from './decoder.js';
import { decimalText, shortestFloat } from './numbers.js';
import { parseProtobuf, readMessageType } from './protobuf-schema.js';

// Values follow Protobuf's own JSON mapping, with the fields that hold their default, as Confluent's tools print them.
// protobufjs's writer of that mapping can't be used for whole messages: it drops an amount of 0, and widens floats.

type Message = Record<string, unknown>;

const WRAPPER = /^\.google\.protobuf\.(?:Double|Float|U?Int(?:32|64)|Bool|String|Bytes)Value$/;
/** The well-known types, other than the wrappers and Any, whose JSON is not an object of their fields. */
const WELL_KNOWN = /^\.google\.protobuf\.(?:Timestamp|Duration|FieldMask|Struct|Value|ListValue)$/;
const UNSIGNED = new Set(['uint64', 'fixed64']);
const ANY = '.google.protobuf.Any';
const DECIMAL = '.confluent.type.Decimal';

/** protobufjs gives a 64-bit integer as a `Long`, whose text is exact. */
const digitsOf = (long: unknown): string => String(long);

export function protobufDecoder(texts: SchemaTexts): Decoder {
  const messages = parseProtobuf(texts);
  const decode = (payload: Buffer): [Type, Message] => {
    const reader = protobuf.Reader.create(payload);
    const type = readMessageType(reader, messages);
    return [type, type.decode(reader) as unknown as Message];
  };
  return {
    format: 'Protobuf',
    fields: (payload) => requestFields(...decode(payload)),
    json: (payload) => jsonOf(messageValue(...decode(payload))),
  };
}

/**
 * Only the fields that the producer set. In proto3 the others can't be told from 0, '' or an enum's first symbol, and
 * would ask for no attempts at all, or turn a request into a command.
 */
function requestFields(type: Type, message: Message): unknown {
  if (hasOwnMapping(type)) return messageValue(type, message);
  const entries = type.fieldsArray.flatMap((field) => {
    if (!isSet(field, message)) return [];
    const value = fieldValue(field, message[field.name]);
    const { name, resolvedType } = field;
    return [[name, resolvedType instanceof protobuf.Enum ? withoutPrefix(value, resolvedType.name) : value]];
  });
  return Object.fromEntries(entries);
}

/** Protobuf's style guide has `ACTION_CANCEL` for the `cancel` of an `Action`, and `ACTION_UNSPECIFIED` for none. */
function withoutPrefix(symbol: unknown, enumName: string): unknown {
  if (typeof symbol !== 'string') return symbol;
  const [, prefix = '', word] =
    /^(.*)_(CANCEL|RESCHEDULE|RETRY|GET|POST|PUT|PATCH|DELETE|UNSPECIFIED)$/.exec(symbol) ?? [];
  if (normalizeName(prefix) !== normalizeName(enumName)) return symbol;
  return word === 'UNSPECIFIED' ? undefined : word;
}

/** protobufjs's `hasPresence` leaves out the fields that hold a message. */
function canBeUnset({ hasPresence, resolvedType, repeated, map }: Field): boolean {
  return hasPresence || (resolvedType instanceof protobuf.Type && !repeated && !map);
}

function isSet(field: Field, message: Message): boolean {
  if (!Object.hasOwn(message, field.name)) return false;
  if (field.repeated || field.map) return Object.keys(message[field.name] as object).length > 0;
  // Of a oneof's fields, the last on the wire counts.
  return !field.partOf || message[field.partOf.name] === field.name;
}

function hasOwnMapping({ fullName }: Type): boolean {
  return fullName === ANY || fullName === DECIMAL || WRAPPER.test(fullName) || WELL_KNOWN.test(fullName);
}

function messageValue(type: Type, message: Message): unknown {
  const { fullName, fieldsArray } = type;
  if (WELL_KNOWN.test(fullName)) return protojson.toJson(type, message);
  if (WRAPPER.test(fullName)) return singleValue(fieldsArray[0]!, message.value);
  if (fullName === DECIMAL) return decimalText(Buffer.from(message.value as Uint8Array), message.scale as number);
  if (fullName === ANY) return anyValue(type, message);
  const shown = fieldsArray.filter((field) => !canBeUnset(field) || isSet(field, message));
  return Object.fromEntries(shown.map((field) => [field.jsonName, fieldValue(field, message[field.name])]));
}

/** A message whose type the schema does not import can't be decoded, so its bytes are passed on. */
function anyValue({ root }: Type, { type_url: url, value }: Message): unknown {
  if (url === '') return {};
  // A copy at each level of an Any within an Any would take memory in the square of the record's size.
  const bytes = Buffer.isBuffer(value) ? value : Buffer.alloc(0);
  const type = root.lookup(`.${String(url).split('/').at(-1)}`, protobuf.Type) as Type | null;
  if (!type) return { '@type': url, value: bytes };
  const content = messageValue(type, type.decode(bytes) as unknown as Message);
  return { '@type': url, ...(hasOwnMapping(type) ? { value: content } : (content as Message)) };
}

function fieldValue(field: Field, value: unknown): unknown {
  if (field.map) {
    const { keyType } = field as unknown as MapField;
    // protobufjs keeps a 64-bit key as eight raw characters.
    const keyOf = (key: string): string =>
      keyType.endsWith('64') ? digitsOf(protobuf.util.longFromKey(key, UNSIGNED.has(keyType))) : key;
    return Object.fromEntries(
      Object.entries(value as Message).map(([key, item]) => [keyOf(key), singleValue(field, item)]),
    );
  }
  if (!field.repeated) return singleValue(field, value);
  // For a schema that was registered as a descriptor, the registry's text has a map as a list of entry messages.
  const { resolvedType: entry } = field;
  if (entry instanceof protobuf.Type && entry.options?.map_entry === true) {
    const pairs = (value as Message[]).map((pair) =>
      entry.fieldsArray.map((part) => singleValue(part, pair[part.name])),
    );
    return Object.fromEntries(pairs);
  }
  return (value as unknown[]).map((item) => singleValue(field, item));
}

function singleValue({ type, resolvedType }: Field, value: unknown): unknown {
  if (resolvedType instanceof protobuf.Type)
    return messageValue(resolvedType, (value ?? resolvedType.create()) as Message);
  if (resolvedType) {
    return resolvedType.fullName === '.google.protobuf.NullValue'
      ? null
      : (resolvedType.valuesById[Number(value)] ?? value);
  }
  if (type.endsWith('64')) return digitsOf(value);
  if (type === 'bytes') return Buffer.from(value as Uint8Array);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  return type === 'float' ? shortestFloat(value as number) : value;
}
