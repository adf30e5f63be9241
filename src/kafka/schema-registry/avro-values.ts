import { createRequire } from 'node:module';
import avsc, { type ForSchemaOptions, type Schema, type Type } from 'avsc';
import { jsonOf } from '../../contract/json-of.js';
import { DAY } from '../../domain/text/duration.js';
import { portableName, RENAMED, renaming, restoreNames, type SchemaObject } from './avro-names.js';
import type { Decoder, SchemaTexts } from './decoder.js';
import { decimalText, shortestFloat } from './numbers.js';

const { LogicalType, LongType } = avsc.types;

/** A custom logical type that is put on every float, so that `shortestFloat` is applied to it. */
const FLOAT = 'callbackd-float';

/** Replaces avsc's long, which throws beyond 2^53. It can only be read. */
function long(read: (value: bigint) => unknown): Type {
  return LongType.__with({
    fromBuffer: (bytes: Buffer) => read(bytes.readBigInt64LE()),
    toBuffer: () => Buffer.alloc(8),
    fromJSON: Number,
    toJSON: Number,
    isValid: () => true,
    compare: () => 0,
  });
}

const exact = (value: bigint): number | bigint => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

/** Reads a timestamp as RFC 3339 text. A local one has no zone, and stays as ambiguous as it would be in JSON. */
function timestamp(perMs: bigint, zone: 'Z' | ''): Type {
  return long((value) => {
    const date = new Date(Number(value / perMs));
    return Number.isNaN(date.getTime()) ? exact(value) : date.toISOString().replace('Z', zone);
  });
}

const EXACT_LONG = long(exact);
const TIMESTAMPS = new Map<unknown, Type>(
  Object.entries({ millis: 1n, micros: 1000n, nanos: 1_000_000n }).flatMap(([unit, perMs]) => [
    [`timestamp-${unit}`, timestamp(perMs, 'Z')],
    [`local-timestamp-${unit}`, timestamp(perMs, '')],
  ]),
);

type LogicalClass = NonNullable<ForSchemaOptions['logicalTypes']>[string];

function logical<T>(read: (value: T, schema: SchemaObject) => unknown): LogicalClass {
  return class extends LogicalType {
    private readonly written: SchemaObject;
    constructor(schema: Schema, options: ForSchemaOptions) {
      super(schema, options);
      this.written = schema as SchemaObject;
    }
    protected override _fromValue = (value: T): unknown => read(value, this.written);
    protected override _toValue = (value: unknown): unknown => value;
  };
}

/** Avro says to ignore such a logical type. avsc would apply it, and the record would fail or be garbled. */
function annotatesWrongType({ type, logicalType }: SchemaObject): boolean {
  if (logicalType === 'date') return type !== 'int';
  return logicalType === 'decimal' && type !== 'bytes' && type !== 'fixed';
}

function typeHook(schema: Schema, options: ForSchemaOptions): Type | undefined {
  if (typeof schema === 'string' && schema !== portableName(schema)) {
    return avsc.Type.forSchema(portableName(schema), options);
  }
  const written = schema as SchemaObject;
  const { type, logicalType, fields } = written;
  const withChanges = (change: SchemaObject): Type => avsc.Type.forSchema({ ...written, ...change } as Schema, options);
  if (schema === 'long' || type === 'long') return TIMESTAMPS.get(logicalType) ?? EXACT_LONG;
  if (type === 'float' && logicalType !== FLOAT) return withChanges({ logicalType: FLOAT });
  if (annotatesWrongType(written)) return withChanges({ logicalType: undefined });
  // A writer's defaults are never used, and avsc refuses a schema over some that other libraries take.
  if (fields?.some((field) => field.default !== undefined)) {
    return withChanges({ fields: fields.map((field) => ({ ...field, default: undefined })) });
  }
  const change = renaming(written);
  return change && withChanges(change);
}

/**
 * The options for parsing a writer's schema. A value is decoded with that schema alone and no reader's schema, so no
 * evolution of it can be incompatible.
 */
const READ_OPTIONS: Partial<ForSchemaOptions> = {
  // Without this, avsc refuses a union of two records, or of an int and a long.
  wrapUnions: true,
  typeHook,
  logicalTypes: {
    date: logical((days: number) => new Date(days * DAY).toISOString().slice(0, 10)),
    decimal: logical((bytes: Buffer, { scale = 0 }) => decimalText(bytes, scale)),
    [FLOAT]: logical(shortestFloat),
    [RENAMED]: logical(restoreNames),
  },
};

const { Tap } = createRequire(import.meta.url)('avsc/lib/utils') as { Tap: new (bytes: Buffer) => { buf: Buffer } };

/**
 * avsc's byte reader with bounds checks. avsc checks for the end only after decoding, so a corrupt array length would
 * have it read billions of items.
 */
class BoundedTap extends Tap {
  declare private at: number;

  get pos(): number {
    return this.at;
  }

  set pos(at: number) {
    if (at > this.buf.length) throw new Error('it ends too soon');
    if (at < this.at) throw new Error('a length in it is negative');
    this.at = at;
  }
}

/** The value as JSON would have it: no union wrappers, and plain objects for records. */
function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
  if (Array.isArray(value)) return value.map(plain);
  if ('unwrap' in value && typeof value.unwrap === 'function') return plain((value.unwrap as () => unknown)());
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]));
}

export function avroDecoder({ schema, references }: SchemaTexts): Decoder {
  // Parsing adds each named type to this registry, where the later schemas find it.
  const registry = {};
  const parse = (text: string): unknown =>
    avsc.Type.forSchema(JSON.parse(text) as Schema, { ...READ_OPTIONS, registry });
  for (const reference of references) parse(reference.schema);
  const type = parse(schema) as { _read(tap: BoundedTap): unknown };

  const fields = (payload: Buffer): unknown => {
    const tap = new BoundedTap(payload);
    const value = type._read(tap);
    if (tap.pos < payload.length) throw new Error('bytes are left over');
    return plain(value);
  };
  return { format: 'Avro', fields, json: (payload) => jsonOf(fields(payload)) };
}

export function encoder(schema: object): (value: unknown) => Buffer {
  const type = avsc.Type.forSchema(schema as Schema);
  return (value) => type.toBuffer(value);
}
