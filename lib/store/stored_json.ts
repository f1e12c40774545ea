import type { z } from "zod";
import { messageOf, UsageError } from "../system/errors.ts";
import { readTextIfAny } from "../system/files.ts";
import { FORMAT } from "./meta.ts";

function parseStored<T>(path: string, text: string, schema: z.ZodType<T>): T {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is damaged: ${messageOf(error)}`);
  }
  if (value?.format > FORMAT) {
    throw new UsageError(
      `${path} has format ${value.format}, which a newer flowbench wrote. Upgrade to read it.`,
    );
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UsageError(`${path} is damaged: ${issue.path.join(".")}: ${issue.message}`);
}

/** A stored JSON file, or null if it is not there. Throws if it is damaged. */
export function readStored<T>(path: string, schema: z.ZodType<T>): T | null {
  const text = readTextIfAny(path);
  return text === null ? null : parseStored(path, text, schema);
}

/**
 * A stored file with one JSON value a line, or none if it is not there. Throws if it is damaged.
 */
export function readStoredLines<T>(path: string, schema: z.ZodType<T>): T[] {
  const lines = (readTextIfAny(path) ?? "").split("\n").filter(Boolean);
  return lines.map((line) => parseStored(path, line, schema));
}
