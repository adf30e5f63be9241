import { isUtf8 } from 'node:buffer';

/** Reads the values that were written with one schema. Its functions throw if a value does not fit. */
export interface Decoder {
  format: 'Avro' | 'Protobuf' | 'JSON';
  /** The value as `readFields` takes a request or a command. */
  fields(payload: Buffer): unknown;
  /** The value as JSON text. */
  json(payload: Buffer): string;
}

/** A schema's text, and those of the schemas that it refers to. Each of them comes after those that it refers to. */
export interface SchemaTexts {
  schema: string;
  references: { name: string; schema: string }[];
}

/** The text is kept as it was written, and is not validated against its schema, which the serializer has done. */
export const JSON_DECODER: Decoder = {
  format: 'JSON',
  fields: utf8Text,
  json(payload) {
    const text = utf8Text(payload);
    try {
      JSON.parse(text);
    } catch {
      // The parser's own message quotes the text, which may hold a credential.
      throw new Error('it is not JSON');
    }
    return text;
  },
};

function utf8Text(payload: Buffer): string {
  if (!isUtf8(payload)) throw new Error('it is not UTF-8');
  return payload.toString();
}

/** Bare Avro often starts with a zero byte too, and its next four bytes are then taken for a schema's id. */
const OR_BARE_AVRO = 'It may also be bare Avro, which names no schema';

/** Says why a record can't be read, given why the schema that it names can't be used. */
export function unusableSchema(why: string): string {
  return `the record starts like the Confluent wire format, but ${why}. ${OR_BARE_AVRO}`;
}

/** Says why a record can't be read, given what its decoder threw. */
export function misfit({ format }: Decoder, error: unknown): string {
  return `the record does not fit the ${format} schema that it names: ${(error as Error).message}. ${OR_BARE_AVRO}`;
}
