import protobuf, { type Namespace, type Root, type Type } from 'protobufjs';
import type { SchemaTexts } from './decoder.js';
import { standardImport } from './protobuf-imports.js';

/** Parses a .proto file and what it imports. Returns the file's own top-level messages, in the order of its text. */
export function parseProtobuf({ schema, references }: SchemaTexts): Type[] {
  const root = new protobuf.Root();
  const file = parseInto(root, schema);
  // They are listed before the imports add theirs, which may be in the same package.
  const messages = messagesIn(file.package ? root.define(file.package) : root);

  const texts = new Map(references.map(({ name, schema }) => [name, schema]));
  const paths = new Set([...file.imports, ...texts.keys()]);
  for (const path of paths) {
    const builtIn = protobuf.common.get(path);
    const text = texts.get(path) ?? standardImport(path);
    if (builtIn) root.addJSON(builtIn.nested!);
    // A file that is missing may define only options. If it defines a field's type, `resolveAll` names that type.
    else if (text !== undefined) for (const next of parseInto(root, text).imports) paths.add(next);
  }
  root.resolveAll();
  return messages;
}

function parseInto(root: Root, text: string): { package: string | undefined; imports: string[] } {
  const parsed = protobuf.parse(text, root, { keepCase: true });
  return { package: parsed.package, imports: [...(parsed.imports ?? []), ...(parsed.weakImports ?? [])] };
}

function messagesIn({ nestedArray }: Namespace): Type[] {
  return nestedArray.filter((nested) => nested instanceof protobuf.Type);
}

/**
 * Reads which message a record holds. Confluent's format gives a count and then that many indexes: one into the file's
 * messages, and one more for each level of nesting. A count of zero stands for the first message.
 */
export function readMessageType(reader: protobuf.Reader, messages: Type[]): Type {
  const count = reader.sint32();
  let type = messages[count === 0 ? 0 : reader.sint32()];
  for (let level = 1; type && level < count; level++) type = messagesIn(type)[reader.sint32()];
  if (!type || count < 0) throw new Error('the schema has no message at the index that the record gives');
  return type;
}
