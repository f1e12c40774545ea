import { parse as parseJsonc } from "@std/jsonc";
import { z } from "zod";
import { isObject } from "../packs/merge_settings.ts";

export type SettingsObject = Record<string, unknown>;

/** A file or folder with which a repo sets an agent up. */
export interface RepoSettingsFile {
  path: string;
  /**
   * Gives the part that is loaded. Without it, the agent's command line keeps the whole file out.
   */
  loaded?: z.ZodType<SettingsObject>;
  /** Its key for MCP servers, and how that reads as `.mcp.json` would have it. */
  servers?: { key: string; read(table: SettingsObject): SettingsObject };
}

/**
 * For a key of `loaded`: a value that does not fit is left out, and the rest of the file still
 * loads.
 */
export function ifValid<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> {
  return schema.optional().catch(undefined);
}

/** For a key of `loaded`: a table, with only the entries that pass. */
export function entriesWhere(
  passes: (name: string, value: unknown) => boolean,
): z.ZodType<SettingsObject | undefined> {
  const filter = (table: SettingsObject): SettingsObject =>
    Object.fromEntries(Object.entries(table).filter(([name, value]) => passes(name, value)));
  return ifValid(z.record(z.string(), z.unknown()).transform(filter));
}

/** TOML or JSON, by the file's name. Null if it cannot be read as that. */
export async function parseSettings(path: string, text: string): Promise<SettingsObject | null> {
  const parse = path.endsWith(".toml") ? (await import("smol-toml")).parse : parseJsonc;
  try {
    const settings = parse(text.replace(/^\uFEFF/, ""));
    return isObject(settings) ? settings : null;
  } catch {
    return null;
  }
}

export async function settingsText(path: string, settings: SettingsObject): Promise<string> {
  const text = JSON.stringify(settings, null, 2);
  return path.endsWith(".toml")
    ? (await import("smol-toml")).stringify(JSON.parse(text))
    : `${text}\n`;
}
