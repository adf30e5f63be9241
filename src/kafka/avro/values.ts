import { createRequire } from 'node:module';
import avsc, { type ForSchemaOptions, type Schema, type Type } from 'avsc';
import { Digits } from './digits.js';

const { LogicalType, LongType } = avsc.types;

/** avsc's own long throws beyond 2^53. Only reading is needed. */
const EXACT_LONG = LongType.__with({
  fromBuffer(bytes: Buffer): number | Digits {
    const long = bytes.readBigInt64LE();
    return Number.isSafeInteger(Number(long)) ? Number(long) : new Digits(long);
  },
  toBuffer: () => Buffer.alloc(8),
  fromJSON: Number,
  toJSON: Number,
  isValid: () => true,
  compare: () => 0,
});

type Attributes = { scale?: number };

function logical<T>(read: (value: T, attributes: Attributes) => unknown): new (...args: never[]) => Type {
  return class extends LogicalType {
    private readonly attributes: Attributes;
    constructor(schema: Schema, options: ForSchemaOptions) {
      super(schema, options);
      this.attributes = schema as Attributes;
    }
    protected override _fromValue = (value: T): unknown => read(value, this.attributes);
    protected override _toValue = (value: unknown): unknown => value;
  };
}

/** RFC 3339. A local time has no zone, and stays as ambiguous as it would be in JSON. */
function timestamp(perMs: bigint, zone: 'Z' | ''): ReturnType<typeof logical> {
  return logical((value: number | Digits) => {
    const date = new Date(Number(BigInt(String(value)) / perMs));
    return Number.isNaN(date.getTime()) ? value : date.toISOString().replace('Z', zone);
  });
}

const decimal = logical((bytes: Buffer, { scale }) => {
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
  return new Digits(unscaled, scale);
});

/** How any writer's schema is read: with itself, so that no evolution can make it incompatible. */
export const READING: Partial<ForSchemaOptions> = {
  wrapUnions: true,
  typeHook(schema) {
    const { type, logicalType } = schema as { type?: unknown; logicalType?: string };
    // A logical type comes here twice: as itself, and then for the type under it.
    const isLogical = logicalType !== undefined && logicalType in READING.logicalTypes! && !underway.delete(schema);
    if (isLogical) underway.add(schema as object);
    return !isLogical && (schema === 'long' || type === 'long') ? EXACT_LONG : undefined;
  },
  logicalTypes: {
    'timestamp-millis': timestamp(1n, 'Z'),
    'timestamp-micros': timestamp(1000n, 'Z'),
    'timestamp-nanos': timestamp(1_000_000n, 'Z'),
    'local-timestamp-millis': timestamp(1n, ''),
    'local-timestamp-micros': timestamp(1000n, ''),
    date: logical((days: number) => new Date(days * 86_400_000).toISOString().slice(0, 10)),
    decimal,
  },
};

const { Tap } = createRequire(import.meta.url)('avsc/lib/utils') as { Tap: new (bytes: Buffer) => { buf: Buffer } };

/** avsc notices the end of the bytes only afterwards, so a garbled array length would have it read billions of items. */
class BoundedTap extends Tap {
  declare private at: number;

  get pos(): number {
    return this.at;
  }

  set pos(at: number) {
    if (at > this.buf.length) throw new Error('it ends too soon');
    this.at = at;
  }
}

/** Nothing if the registry's schema is not an Avro one. */
export function decoder(schema: unknown): ((payload: Buffer) => unknown) | undefined {
  if (!avsc.Type.isType(schema)) return undefined;
  const type = schema as { _read(tap: BoundedTap): unknown };
  return (payload) => {
    const tap = new BoundedTap(payload);
    const value = type._read(tap);
    if (tap.pos < payload.length) throw new Error('bytes are left over');
    return value;
  };
}

export function encoder(schema: object): (value: unknown) => Buffer {
  const type = avsc.Type.forSchema(schema as Schema);
  return (value) => type.toBuffer(value);
}
