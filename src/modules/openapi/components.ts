import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Turns schemas into JSON Schema, and gathers those that have an `id` for the document's `components`. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** `input` is what a caller writes, `output` what the service answers. */
  convert(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
    // Wrapped, since zod leaves the root in place even if it has an id.
    const converted = z.toJSONSchema(z.object({ schema }), { io, unrepresentable: 'any', override: tidy });
    const text = JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/');
    const { properties, $defs = {} } = JSON.parse(text) as JsonSchema;
    for (const [name, { id: _id, ...definition }] of Object.entries($defs)) {
      if (JSON.stringify(this.schemas[name] ?? definition) !== JSON.stringify(definition)) {
        throw new Error(`two different schemas have the id ${name}`);
      }
      this.schemas[name] = definition;
    }
    return properties?.schema as JsonSchema;
  }
}

function tidy({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod;
  // A later release may add fields to a reply, and a generated client must still accept it.
  if (def.type === 'object' && !def.catchall) delete jsonSchema.additionalProperties;
  if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}
