import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { matchName, nearest, unknownName } from "../system/suggest.ts";

export type KeyPath = readonly PropertyKey[];

/** A file of the user's, parsed and not yet checked. */
export interface Source {
  path: string;
  value: unknown;
  /** The line of `keys`, or of the nearest thing above it that is in the file. */
  lineOf(keys: KeyPath): number;
}

export function errorAt(source: Source, keys: KeyPath, message: string): UsageError {
  return new UsageError(`${source.path}:${source.lineOf(keys)}: ${message}`);
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const { innerType } = schema._zod.def as { innerType?: z.core.$ZodType };
  return innerType ? unwrap(innerType) : schema;
}

function childSchema(
  outer: z.core.$ZodType | undefined,
  key: PropertyKey,
): z.core.$ZodType | undefined {
  const schema = outer && unwrap(outer);
  if (schema instanceof z.ZodObject) {
    return Object.hasOwn(schema.shape, key) ? schema.shape[key as string] : undefined;
  }
  if (schema instanceof z.ZodRecord) return schema.valueType;
  return schema instanceof z.ZodArray ? schema.element : undefined;
}

/** Gives keys and fixed choices the letter case that the schema has. */
function respell(
  value: unknown,
  outer: z.core.$ZodType | undefined,
  place: { source: Source; keys: KeyPath },
): unknown {
  const below = (key: PropertyKey): typeof place => ({ ...place, keys: [...place.keys, key] });
  const schema = outer && unwrap(outer);
  if (schema === undefined) return value;
  if (typeof value === "string" && schema instanceof z.ZodEnum) {
    return matchName(value, schema.options.map(String)) ?? value;
  }
  if (Array.isArray(value)) {
    return value.map((item, index) => respell(item, childSchema(schema, 0), below(index)));
  }
  if (value === null || typeof value !== "object") return value;
  const known = keysOf(schema);
  const seen = new Set<string>();
  return Object.fromEntries(
    Object.entries(value).map(([typed, item]) => {
      const key = matchName(typed, known) ?? typed;
      if (seen.has(key)) {
        throw errorAt(place.source, below(typed).keys, `"${typed}" is given twice. Remove one.`);
      }
      seen.add(key);
      return [key, respell(item, childSchema(schema, key), below(typed))];
    }),
  );
}

function keysOf(schema: z.core.$ZodType | undefined): string[] {
  return Object.keys((schema && unwrap(schema) as z.ZodObject)?.shape ?? {});
}

function describe(issue: z.core.$ZodIssue, schema: z.ZodType): { keys: KeyPath; message: string } {
  const place = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
  if (issue.code === "unrecognized_keys") {
    const parent = issue.path.reduce<z.core.$ZodType | undefined>(childSchema, schema);
    const known = keysOf(parent);
    const [key] = issue.keys;
    const section = known.find((name) => keysOf(childSchema(parent, name)).includes(key));
    const isTypo = section === undefined || nearest(key, known) !== undefined;
    const message = isTypo
      ? unknownName("key", key, known)
      : `unknown key "${key}". Put it under "${section}".`;
    return { keys: [...issue.path, key], message: place + message };
  }
  if (issue.code === "invalid_value" && issue.input !== undefined) {
    return {
      keys: issue.path,
      message: place + unknownName("value", String(issue.input), issue.values.map(String)),
    };
  }
  const reason = issue.code === "invalid_key" ? issue.issues[0].message : issue.message;
  const found = issue.input === undefined
    ? "is missing"
    : `is ${JSON.stringify(issue.input).slice(0, 60)}`;
  const subject = issue.path.join(".") || "the file";
  return {
    keys: issue.path,
    message: `${subject} ${found}. Needed: ${reason.replace(/^Invalid input: /, "")}`,
  };
}

/** Checks files against a schema. Top-level keys of later files replace those of earlier ones. */
export function checkSources<T>(sources: readonly Source[], schema: z.ZodType<T>): T {
  const values = sources.map((source) => respell(source.value, schema, { source, keys: [] }));
  const merged = values.length === 1 ? values[0] : Object.assign({}, ...values);
  const parsed = schema.safeParse(merged, { reportInput: true });
  if (parsed.success) return parsed.data;
  // A misspelt key also shows as a missing one; the spelling is the more useful report.
  const issue = parsed.error.issues.find(({ code }) => code === "unrecognized_keys") ??
    parsed.error.issues[0];
  const { keys, message } = describe(issue, schema);
  const faultyFile = values.findLastIndex((value) => Object.hasOwn(Object(value), keys[0]));
  throw errorAt(sources.at(faultyFile) as Source, keys, message);
}
