import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** `input` describes what a caller may write, before defaults and conversions; `output` what Godwit answers. */
export function jsonSchemaOf(schema: z.core.$ZodType, io: 'input' | 'output'): JsonSchema {
  const json = z.toJSONSchema(schema, {
    io,
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      // zod describes only the first stage of a pipe, and leaves out the default of anything that converts.
      if (def.type === 'pipe' && def.out._zod.def.type !== 'transform')
        Object.assign(jsonSchema, jsonSchemaOf(def.out, io));
      if (def.type === 'default') jsonSchema.default = def.defaultValue;
      // These only repeat what the type or format says.
      if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  const { $schema, ...described } = json;
  return described;
}

export interface Field {
  name: string;
  required: boolean;
  schema: JsonSchema;
}

export function fieldsOf({ properties = {}, required = [] }: JsonSchema): Field[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    required: required.includes(name),
    schema: schema as JsonSchema,
  }));
}

/** A schema without the branch that allows null, and whether it had one. */
export function withoutNull(schema: JsonSchema): { schema: JsonSchema; nullable: boolean } {
  const { anyOf, ...rest } = schema;
  if (anyOf?.length === 2 && anyOf[1]?.type === 'null') return { schema: { ...anyOf[0], ...rest }, nullable: true };
  const types: unknown = schema.type;
  if (Array.isArray(types) && types.length === 2 && types[1] === 'null')
    return { schema: { ...schema, type: types[0] as JsonSchema['type'] }, nullable: true };
  return { schema, nullable: false };
}
