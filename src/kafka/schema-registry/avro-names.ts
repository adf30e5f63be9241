// Java's Avro library writes names that Avro's specification forbids: a hyphen or a `$` in a namespace, and any
// alphabet in a field or a symbol. avsc refuses them, and must, because it puts names into the code that it generates.
// So a schema is read under other names, and each value gets the writer's names back.

/** A schema in its object form. */
export interface SchemaObject {
  type?: unknown;
  logicalType?: unknown;
  scale?: number;
  name?: string;
  namespace?: string | null;
  aliases?: string[];
  default?: unknown;
  fields?: { name: string; default?: unknown }[];
  symbols?: string[];
  /** Added by `renaming`: the writer's names of the fields or the symbols, in order. */
  writtenNames?: string[];
}

/** The logical type of a record or an enum whose members were renamed. */
export const RENAMED = 'callbackd-renamed';

const NAME = /^[A-Za-z_]\w*$/;
const byPosition = (index: number): string => `_${index}`;

/** A type's name or namespace, with each character that avsc refuses spelled as its code. A valid one is unchanged. */
export function portableName(name: string): string {
  return name.replaceAll(/[^\w.]|(?<=^|\.)\d/g, (character) => `_u${character.charCodeAt(0)}_`);
}

/** The changes that make avsc accept a schema's names, or undefined if it accepts them as they are. */
export function renaming({ name, namespace, aliases, fields, symbols }: SchemaObject): SchemaObject | undefined {
  if (name && name !== portableName(name)) return { name: portableName(name) };
  if (namespace && namespace !== portableName(namespace)) return { namespace: portableName(namespace) };
  // Only a reader's aliases are ever used, and they may be any text.
  if (aliases) return { aliases: undefined };

  const writtenNames = fields?.map((field) => field.name) ?? symbols ?? [];
  if (writtenNames.every((each) => NAME.test(each))) return undefined;
  return {
    logicalType: RENAMED,
    writtenNames,
    fields: fields?.map((field, index) => ({ ...field, name: byPosition(index) })),
    symbols: symbols?.map((_, index) => byPosition(index)),
    default: undefined,
  };
}

/** Gives a decoded enum symbol, or the fields of a decoded record, the names that the writer used. */
export function restoreNames(value: string | Record<string, unknown>, { writtenNames = [] }: SchemaObject): unknown {
  if (typeof value === 'string') return writtenNames[Number(value.slice(1))];
  return Object.fromEntries(writtenNames.map((name, index) => [name, value[byPosition(index)]]));
}
